"""Kernels through which tests reach inner functions. They are here since the compiler must be able to import them."""

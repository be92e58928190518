"""The optimiser behind the `compact` and `shallow` shapes. It loads numba."""

"""The optimiser behind the `compact` and `shallow` shapes. It needs the kernels."""

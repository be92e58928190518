"""Operations on words as single bits, and those as gates. Verilog and Python functions on integers share this."""

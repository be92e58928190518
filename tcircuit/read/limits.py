"""The stated limits on files, each far above real use. docs/formats.md lists them."""

FILE_BYTES = 256 << 20  # after decompression
LINES = 20_000_000
LINE_LENGTH = 32_000_000
GATES = 5_000_000  # with subcircuits expanded
WIRES = 25_000_000  # gate inputs, likewise
PORTS = 2_000_000  # inputs and outputs each, cut latches included
MODELS = 100_000  # in one BLIF file
NAME_LENGTH = 4096  # of a BLIF model or latch, which every instance repeats
DIGITS = 1000  # of a weight or threshold
LUT_INPUTS = 16
TRUTH_INPUTS = 20
TRUTH_VALUES = 1 << 24  # over all outputs
COLUMNS = 100_000  # of a PLA or .truth file: inputs and outputs each
PLA_CHECK_STEPS = 1_000_000_000  # machine words compared in the search for contradicting rows
MACHINE_ROWS, MACHINE_CELLS = 100_000, 1 << 22  # of a state table
INCLUDES = 1000  # files that one Verilog file brings in
INDEX_LENGTH = 1 << 18  # characters in a Verilog index, once it is rewritten
# Verilog can loop for ever, so Yosys gets a fixed allowance and more for each MiB of source.
YOSYS_SECONDS, YOSYS_SECONDS_PER_MIB = 15, 20
YOSYS_MIB, YOSYS_MIB_PER_MIB = 2048, 256
PROOF_BYTES = 1024 << 20  # of a saved proof, unpacked
PROOF_PASSES = 100_000
FORMULA_TOKENS = 3_000_000  # words and signs
DELAY_STEPS = 100_000  # of a formula, summed over its names
WORD_BITS = 65_536  # of any value in a Python function on integers
OPERATIONS = 2_000_000  # in one call of it
TABLE_ROWS = 1 << 22  # of CSV or TSV
TABLE_COLUMNS = 16_384
TABLE_LINE = 1 << 20  # characters
TABLE_CELLS = 1 << 26
DATA_CELLS = 1 << 20  # of a table of real-valued features
RANGE_NAMES = 100_000  # that the ranges in --inputs or --outputs stand for
WORKBOOK_BYTES = 64 << 20  # of an .xlsx file, unpacked
WORKBOOK_CELLS = 1 << 22  # of one sheet

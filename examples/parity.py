"""Two levels against many: what depth buys for the parity of n inputs.

One hidden layer counts the ones in unary, a unit for each count. With more layers they are counted in binary.
"""

import tcircuit

print("inputs  two-level units  compact units  compact depth")
for count in range(2, 9):
    parity = " xor ".join(f"x{k}" for k in range(1, count + 1))
    flat, deep = (tcircuit.compile(parity, shape=shape).size for shape in ("two-level", "compact"))
    print(f"{count:6}  {flat.units:15}  {deep.units:13}  {deep.depth:13}")

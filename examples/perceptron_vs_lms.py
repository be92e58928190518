"""The perceptron rule against least squares, on ANDs of more and more inputs.

The perceptron stops only when every row is right. The delta rule (LMS) minimises the squared error instead, and gives
up the one true row of a wide AND to come closer on the many false ones.
"""

import tcircuit

print("inputs  rule        outcome    wrong rows")
for count in range(2, 6):
    formula = " and ".join("abcde"[:count])
    for rule in ("perceptron", "lms-direct"):
        training = tcircuit.learn(formula, rule, single=True).units[0].training
        wrong = ", ".join(f"{miss.row} (sum {float(miss.sum):g})" for miss in training.misses)
        print(f"{count:6}  {rule:10}  {training.outcome:9}  {wrong}".rstrip())

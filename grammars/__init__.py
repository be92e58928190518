"""Lark grammars, installed as `tcircuit.grammars`."""

"""`tcircuit learn`: forget each unit's weights, relearn them, and prove the learned network."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from tcircuit import plots, progress
from tcircuit.cli import learn_report, options, report
from tcircuit.cli.console import print_json, warn
from tcircuit.errors import InputError
from tcircuit.learning import Learning, Settings, learn
from tcircuit.learning.settings import for_each_rule
from tcircuit.model.dataset import Dataset
from tcircuit.model.options import choices, chosen
from tcircuit.synth.options import Options
from tcircuit.write import WriteOptions, render_all
from tcircuit.write.files import protect, write_whole


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source(parser)
    group, (rule, *settings) = parser.add_argument_group("learning"), options.declared(Settings)
    add = group.add_argument
    add("--rule", action="append", choices=choices(rule.type), help=rule.metadata["help"])
    add("--single", action="store_true", help="train one unit on the function itself, or on real-valued data")
    add("--products", type=options.whole_number, default=1, metavar="K", help="give it products of up to K inputs")
    options.add_options(group, settings)
    add("--plot", type=Path, metavar="FILE", help="draw the training as .svg, .png or .pdf")
    options.add_options(parser.add_argument_group("compiling"), options.declared(Options))
    options.add_output_options(parser)


def run(args: Namespace) -> int:
    rules = for_each_rule(list(dict.fromkeys(args.rule or ["perceptron"])), vars(args))
    if len(rules) > 1 and args.output:
        raise InputError("-o writes one network, so it takes one --rule")
    if args.plot:
        protect([args.source], [args.plot])
        plots.check_path(args.plot)
        if args.plot.resolve() in map(Path.resolve, args.output):
            raise InputError("--plot and -o name the same file", str(args.plot))
    source, compiling = options.read_examples(args), chosen(Options, vars(args))
    if isinstance(source, Dataset) and args.output:
        raise InputError("-o writes networks, which read bits and no real-valued data; --json gives the exact weights")
    results = [learn(source, settings, compiling, single=args.single, products=args.products) for settings in rules]
    written = _write(results, args)
    if args.json:
        each = [result.as_json() for result in results]
        print_json((each[0] if len(each) == 1 else {"results": each}) | {"files": list(map(str, written))})
    else:
        report.say_reading(source, args.full)
        learn_report.say_learning(results, args.show, args.full)
        report.say_written(written)
    return 0 if all(result.converged for result in results) else 1


def _write(results: Sequence[Learning], args: Namespace) -> list[Path]:
    """All files or none. A failure is worth a picture, but replaces no file."""
    contents: dict[Path, bytes] = {}
    notes: list[str] = []
    if args.output or args.plot:
        progress.advance("writing")
    if (network := results[0].network) is not None and args.output:
        contents, notes = render_all(network, args.output, chosen(WriteOptions, vars(args)))
    elif args.output:
        notes.append("learning failed, so no network was written")
    if args.plot and (any(result.converged for result in results) or not args.plot.is_file()):
        contents[args.plot] = plots.render(plots.learning_figure(*results), args.plot)
    elif args.plot:
        notes.append(f"learning failed, so {args.plot} was left as it was; name a new file to draw the failure")
    write_whole(contents)
    for note in notes:
        warn(f"note: {note}")
    return list(contents)

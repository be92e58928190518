"""`tcircuit compile` on several files: where each result goes, and a line for each."""

from argparse import Namespace
from collections import Counter
from contextlib import nullcontext
from pathlib import Path, PurePath

from tcircuit import progress
from tcircuit.api import compile_each
from tcircuit.cli import describe_error, options, process, report
from tcircuit.cli.console import columns, count, print_json, say, warn
from tcircuit.cli.workers import Workers
from tcircuit.errors import InputError, TcircuitError
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.model.options import chosen
from tcircuit.read import ReadOptions, format_of, read_source
from tcircuit.synth.options import Options
from tcircuit.write import check_paths
from tcircuit.write.files import protect


def run(args: Namespace) -> int:
    """The exit status is the highest of any file's."""
    sources: list[str] = list(dict.fromkeys(args.sources))
    if not any(args.format or format_of(source) for source in sources) or "-" in sources:
        raise InputError(
            "--out-dir takes files; for a formula, use -o FILE"
            if args.out_dir
            else 'several sources must be files; put a formula in quotes, as in "a xor b"'
        )
    if args.output:
        raise InputError("-o names the files of one source; with --out-dir, choose the formats with --to")
    targets = _prepare_targets(sources, args) if args.out_dir else [[] for _ in sources]

    def read(source: str) -> Circuit | Network:
        result = read_source(Path(source), chosen(ReadOptions, vars(args)))
        if isinstance(result, Circuit):
            if result.files:
                protect(result.files, [path for paths in targets for path in paths])
            for note in result.notes:
                warn(f"note: {source}: {note.removeprefix(f'{source}: ')}")
        progress.advance("compiling")  # or the bar would show the reader's last stage while the workers run
        return result

    results: list[dict[str, object]] = [{"source": source} for source in sources]
    rows: list[list[object]] = [[source] for source in sources]
    failures: dict[int, int] = {}
    with Workers(jobs) if (jobs := min(args.jobs, len(sources))) > 1 else nullcontext() as executor:
        progress.advance("compiling", 0, len(sources))
        outcomes = compile_each(sources, read, chosen(Options, vars(args)), executor)
        for done, (k, outcome) in enumerate(outcomes, 1):
            process.check_interrupt()
            try:
                if isinstance(outcome, TcircuitError):
                    raise outcome
                args.origin = Path(sources[k]).name
                options.save(outcome, args, targets[k])
            except TcircuitError as error:
                is_named = isinstance(error, InputError) and error.file == str(Path(sources[k]))
                warn(f"tcircuit: error: {error}" if is_named else f"tcircuit: error: {sources[k]}: {error}")
                failures[k] = error.exit_status
                results[k] |= {"error": describe_error(error)}
                rows[k] += ["", "", "", "", "failed"]
            else:
                results[k] |= report.figures(outcome) | {"files": list(map(str, targets[k]))}
                figures = outcome.size.units, outcome.size.depth, outcome.size.wires, outcome.size.cost
                rows[k] += [*(f"{n:,}" for n in figures), ", ".join(["proved", *map(str, targets[k])])]
            progress.advance("compiling", done, len(sources))
    failed = [sources[k] for k in sorted(failures)]
    if args.json:
        print_json({"results": results, "failed": failed})
    else:
        say(*columns([["source", "units", "depth", "wires", "cost", "result"], *rows], right=(1, 2, 3, 4)), "")
        summary = f"Compiled {len(sources) - len(failed):,} of {count(len(sources), 'file')}."
        say(f"{summary} Failed: {', '.join(failed)}" if failed else summary)
    return max(failures.values(), default=0)


def _prepare_targets(sources: list[str], args: Namespace) -> list[list[Path]]:
    """Make the folder, and name the files of each source. `a.blif` beside `a.pla` gives `a.blif.json`."""
    stems = [PurePath(source.removesuffix(".gz")).stem for source in sources]
    uses = Counter(stem.casefold() for stem in stems)  # many file systems ignore case
    stems = [PurePath(s).name if uses[stem.casefold()] > 1 else stem for s, stem in zip(sources, stems, strict=True)]
    owners: dict[str, str] = {}
    for source, stem in zip(sources, stems, strict=True):
        if (owner := owners.setdefault(stem.casefold(), source)) != source:
            raise InputError(f"{owner} and {source} would be written to one file; give them different folders")
    suffixes = dict.fromkeys(name.lstrip(".") for text in args.to or ["json"] for name in text.split(","))
    targets = [[args.out_dir / f"{stem}.{suffix}" for suffix in suffixes] for stem in stems]
    protect(sources + args.with_, [path for paths in targets for path in paths])
    args.out_dir.mkdir(parents=True, exist_ok=True)
    check_paths(targets[0])
    return targets

"""The process in which clingo runs: one JSON request a line in, one JSON reply a line out.

Grounding cannot be interrupted, so a request that overruns its time ends the process.
"""

import faulthandler
import json
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import clingo
from clingo import ast

_ALLOWED = {"Rule", "Comment", "Definition", "Defined", "ShowSignature"}
_GUARD = "_problem"
_VARIABLE = "_Problem"


class _PerProblem(ast.Transformer):
    """Gives every atom the problem's number as a first argument.

    Preparing the rules costs clingo more than applying them to a sentence. Rewritten in this
    way, they are prepared once for a batch, and no sentence can see another's atoms.
    """

    def visit_Rule(self, rule: ast.AST) -> ast.AST:
        guard = ast.SymbolicAtom(ast.Function(rule.location, _GUARD, [], 0))
        body = [*rule.body, ast.Literal(rule.location, ast.Sign.NoSign, guard)]
        rule = rule.update(body=body)
        return rule.update(**self.visit_children(rule))

    def visit_SymbolicAtom(self, atom: ast.AST) -> ast.AST:
        return atom.update(symbol=self._numbered(atom.symbol))

    def visit_ShowSignature(self, show: ast.AST) -> ast.AST:
        return show.update(arity=show.arity + 1) if show.name else show

    def _numbered(self, term: ast.AST) -> ast.AST:
        if term.ast_type == ast.ASTType.Pool:
            return term.update(arguments=[self._numbered(one) for one in term.arguments])
        if term.ast_type == ast.ASTType.UnaryOperation:
            return term.update(argument=self._numbered(term.argument))
        return term.update(arguments=[ast.Variable(term.location, _VARIABLE), *term.arguments])


def compile_rules(files: Sequence[str]) -> dict[str, str]:
    """The files as one program for batches, or the first error in them."""
    errors: list[str] = []
    statements: list[ast.AST] = []

    def log(_: clingo.MessageCode, message: str) -> None:
        errors.append(" ".join(message.split()))

    for file in files:
        try:
            Path(file).read_text(encoding="utf-8")
        except UnicodeError:
            return {"error": f"{file} is not UTF-8 text"}
    try:
        ast.parse_files(files, statements.append, logger=log)
        for statement in statements:
            place = statement.location.begin
            if not _is_supported(statement):
                return {"error": f"{place.filename}:{place.line}: this directive is not supported"}
            if statement.ast_type.name == "Rule" and place.filename not in files:
                return {"error": f"{place.filename} is included from outside the domain"}
        control = clingo.Control(["--warn=none"], logger=log)
        with ast.ProgramBuilder(control) as builder:
            for statement in statements:
                builder.add(statement)
        control.ground([("base", [])])
    except RuntimeError as error:
        return {"error": errors[0] if errors else str(error)}
    return {"program": "\n".join(str(_PerProblem()(statement)) for statement in statements)}


def _is_supported(statement: ast.AST) -> bool:
    kind = statement.ast_type.name
    return kind in _ALLOWED or (kind == "Program" and statement.name == "base")


def solve(program: str, problems: Sequence[Sequence[Any]]) -> list[list[Any]] | None:
    """For each problem's facts, the shown atoms that hold in every model. None if none exists."""
    control = clingo.Control(["--warn=none", "--enum-mode=cautious", "--models=0"])
    with control.backend() as backend:
        for number, facts in enumerate(problems):
            for name, *arguments in ([_GUARD], *facts):
                terms = [
                    clingo.String(term[0]) if isinstance(term, list) else _term(term)
                    for term in (number, *arguments)
                ]
                backend.add_rule([backend.add_atom(clingo.Function(name, terms))])
    control.add("base", [], program)
    control.ground([("base", [])])
    models: list[Sequence[clingo.Symbol]] = []
    control.solve(on_model=lambda model: models.append(model.symbols(shown=True)))
    if not models:
        return None
    shown: list[list[Any]] = [[] for _ in problems]
    for atom in models[-1]:
        problem, *arguments = atom.arguments
        shown[problem.number].append([atom.name, *map(_value, arguments)])
    return shown


@lru_cache(maxsize=4096)
def _term(value: int | str) -> clingo.Symbol:
    return clingo.Number(value) if isinstance(value, int) else clingo.Function(value)


@lru_cache(maxsize=4096)
def _value(term: clingo.Symbol) -> Any:
    if term.type == clingo.SymbolType.Number:
        return term.number
    return [term.string] if term.type == clingo.SymbolType.String else str(term)


def main() -> None:
    for line in sys.stdin:
        seconds, job, *arguments = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        reply = compile_rules(*arguments) if job == "compile" else solve(*arguments)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

"""Masks references to internal tickets, such as OPS-1234. It is written against the WIT alone."""

import json
import re

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports.types import Capability, Report, Request, Span, Transform, Verdict


class Inspector(exports.Inspector):
    def optional_imports(self) -> list[Capability]:
        return []

    def prepare(self, settings: str) -> bytes:
        match json.loads(settings):
            case {"projects": [*projects], **others} if projects and not others:
                names = "|".join(re.escape(str(project)) for project in projects)
                return rf"\b(?:{names})-\d+\b".encode()
            case _:
                raise Err("the one setting is `projects`, a list of ticket prefixes")

    def inspect(self, prepared: bytes, request: Request) -> list[Report]:
        # Spans count UTF-8 bytes, so the search is in bytes too.
        masks = [
            Transform(Span(index, *ticket.span()), "[TICKET]")
            for index, passage in enumerate(request.passages)
            if passage.is_editable
            for ticket in re.finditer(prepared, passage.text.encode())
        ]
        return [Report(Verdict.MODIFY, "ticket", "It names an internal ticket.", None, [], masks)] if masks else []

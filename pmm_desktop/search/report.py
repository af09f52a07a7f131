"""Turn a search's answer into the JSON that `pmm query` prints."""

from typing import Any

from pmm_desktop.search.hits import Answer


def query_report(query: str, answer: Answer) -> dict[str, Any]:
    results = [
        {
            "file": hit.file,
            "line": hit.line,
            "text": hit.text,
            "date": hit.date or None,
            "attribution": hit.attributions[0] if hit.attributions else None,
            "attributions": hit.attributions,
            "via": hit.via,
            "commit": hit.revision or None,
            "loads": hit.loads,
        }
        for hit in answer.hits
    ]
    return {"query": query, "answer": answer.text, "found": answer.found, "results": results}

"""Write the phrases for "yesterday" and "last week", as dateparser has them, to the file that search reads.

dateparser takes longer to load than a query takes, and reads any number as a date, so the app carries this extract.
"""

import json
import re
from importlib import import_module
from importlib.metadata import version

from pmm_desktop.search.periods import PHRASES_FILE

LANGUAGES = "ar bg ca cs da de el en es et fa fi fr he hi hu id it ja ko lt nb nl pl pt ro ru sv tr uk vi zh zh-Hant"
_KEPT = re.compile(r"(\d|\\1) (day|week|month|year) ago|last \w+day")
_NUMBER = r"(\d++[.,]?\d*+)"
_OUR_CODES = {"nb": "no", "zh-Hant": "zh"}


def phrases() -> dict[str, dict[str, str]]:
    """Return, for each language, the English meaning of each phrase. `#` stands for a number."""
    found: dict[str, dict[str, str]] = {}
    for code in LANGUAGES.split():
        data = import_module(f"dateparser.data.date_translation_data.{code}").info
        for meaning, spellings in (data["relative-type"] | data["relative-type-regex"]).items():
            for phrase in (spelling.replace(_NUMBER, "#") for spelling in spellings):
                if _KEPT.fullmatch(meaning) and "(" not in phrase and "\\" not in phrase:
                    found.setdefault(_OUR_CODES.get(code, code), {})[phrase] = meaning.replace(r"\1", "#")
    return found


if __name__ == "__main__":
    source = f"dateparser {version('dateparser')} (BSD 3-Clause), from Unicode CLDR (Unicode License v3)"
    extract = {"source": source, "phrases": phrases()}
    PHRASES_FILE.write_text(json.dumps(extract, ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")

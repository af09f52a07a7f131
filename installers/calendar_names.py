"""Write the names of months and weekdays, from Unicode's CLDR as Babel has it, to the file that the parser reads.

Babel takes 36 MB, and longer to load these languages than a query takes, so the app carries only this extract.
"""

import json
from collections import defaultdict
from pathlib import Path

from babel import Locale
from babel.core import get_cldr_version

from pmm_desktop.text.dates import NAMES_FILE, name_key

#: Chinese, Japanese, Korean and Vietnamese number their months, so only their weekdays come from here.
LANGUAGES = (
    "en en_GB ar bg ca cs da de de_AT el es es_MX et fi fr he hi hu id it ja ko lt lv ms nb nl pl pt ro ru sk sl sr "
    "sr_Latn sv tr uk vi zh zh_Hant"
)


def calendar_names() -> dict[str, object]:
    months: dict[str, set[int]] = defaultdict(set)
    weekdays: set[str] = set()
    for locale in map(Locale.parse, LANGUAGES.split()):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                weekdays.update(map(name_key, locale.days[context][width].values()))
                for number, name in locale.months[context][width].items():
                    months[name_key(name)].add(number)
    # A name that is one month here and another there says nothing.
    clear = {name: min(numbers) for name, numbers in months.items() if len(numbers) == 1}
    return {
        "source": f"Unicode CLDR {get_cldr_version()}, under the Unicode License v3",
        "months": {name: clear[name] for name in sorted(clear) if not any(map(str.isdigit, name))},
        "weekdays": sorted(weekdays),
    }


if __name__ == "__main__":
    Path(NAMES_FILE).write_text(json.dumps(calendar_names(), ensure_ascii=False, indent=0) + "\n", "utf-8")

// What the page takes from a browser, and Node lacks before version 21.

import "../../pmm_desktop/web/vendor/d3.min.js";

Map.groupBy ??= (things, keyOf) => new Map(globalThis.d3.group(things, keyOf));

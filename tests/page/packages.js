// SPDX-License-Identifier: GPL-2.0-or-later
// Loads the npm packages that ./tools has installed, outside the source tree.
import { createRequire } from "node:module";

export const load = createRequire(new URL("../../build/npm/", import.meta.url));

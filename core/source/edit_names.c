#include "core/source/edit_names.h"

const char *const edit_kind_names[] = {
    [EDIT_SET] = "set",      [EDIT_UNSET] = "unset",     [EDIT_CONFIG] = "config",
    [EDIT_MAP] = "map",      [EDIT_FACTOR] = "factor",   [EDIT_PRIORITY] = "priority",
    [EDIT_FLOOR] = "floor",  [EDIT_CEILING] = "ceiling", [EDIT_DRAIN] = "drain",
    [EDIT_SUBMIT] = "submit"};

const char *const drain_names[] = {"cancel", "graceful", "quick", "fast"};

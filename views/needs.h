// Has a live pool read what a view or a command is about to need, before it starts.
#pragma once

#include "views/desk.h"
#include "views/query.h"

bool needs_meet_for_view(Desk *desk, const Query *query, Error *error);
// `expression` is the command's, or NULL.
bool needs_meet_for_command(Desk *desk, const char *expression, Error *error);

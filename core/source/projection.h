// Which attributes of slots and jobs matter. Sets of Names are Maps.
#pragma once

#include "core/source/survey.h"

// Adds every word of `text` that could be an attribute's name, inside strings too.
void projection_add_text(Map *wanted, const char *text);
// Adds what the daemons' config and the expressions in the ads may read. False if some of them
// read attributes that only evaluation reveals.
bool names_read_by_policy(const Survey *survey, const Pool *pool, Map *names);
// Adds what the model and the main screens need: the names in `names` already, those that the code
// and the config refer to, and all that these lead to. False if only whole ads will do.
bool projection_close(const Survey *survey, const Pool *pool, Map *names);
// Whether the survey's ads were asked for all the names.
bool projection_covers(const Survey *survey, const Map *names);
// "Name,Cpus,..."; empty if the list would be too long for a command line.
const char *projection_list(const Map *names, Arena *arena);
// Fails if `text` names an attribute that the survey, which may be NULL, withholds.
bool projection_check_withheld(const Survey *survey, const char *text, Error *error);

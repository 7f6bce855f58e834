// Recipes: config, map files and guards that do what an admin asks, fitted to one pool.
#pragma once

#include "core/plan/edit.h"
#include "core/plan/guard.h"

typedef struct {
    const char *name, *text;
    Strings targets; // as an edit's; none for a map file
} RecipeFile;

// Set `pool`, and zero the rest. Free it after a failure too.
typedef struct {
    const Pool *pool;
    Vec(RecipeFile) files;
    Strings guards; // as they follow the word `guard`
    Strings notes;  // sentences: where the policy falls short of the wish
    Arena arena;
} Recipe;

// In a wish, lists are separated by commas, and `machines` is a list of targets. Pointers that
// are marked optional may be NULL. Every word is checked before it goes into a file.

typedef struct {
    const char *team, *machines;
    const char *members; // optional: users; else the team is an accounting group
    bool backfill;       // even where RANK would do for today's jobs
} CondoWish;

typedef struct {
    long most;
    bool by_user;
    const char *machines; // optional
} PerGroupWish;

typedef struct {
    const char *limits;                          // "Simulation=1,Rendering=2"
    const char *attribute, *variable, *machines; // optional
} ProfilesWish;

typedef struct {
    const char *quotas; // "X=20,Y=14"
    const char *victim;
} ProtectWish;

typedef struct {
    const char *share;             // "75%"
    const char *attribute, *value; // optional: what marks a short job
} ShortLongWish;

bool recipe_condo(Recipe *recipe, const CondoWish *wish, Error *error);
bool recipe_per_group(Recipe *recipe, const PerGroupWish *wish, Error *error);
bool recipe_profiles(Recipe *recipe, const ProfilesWish *wish, Error *error);
bool recipe_protect(Recipe *recipe, const ProtectWish *wish, Error *error);
bool recipe_short_long(Recipe *recipe, const ShortLongWish *wish, Error *error);

// Appends the edits that stage the files.
void recipe_edits(const Recipe *recipe, Edits *edits);
bool recipe_read_guards(const Recipe *recipe, Guards *guards, Error *error);
void recipe_free(Recipe *recipe);

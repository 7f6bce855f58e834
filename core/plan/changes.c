#include "core/plan/edit_parts.h"

static const char *copy(Arena *arena, const char *string)
{
    return string ? arena_string(arena, string) : NULL;
}

void changes_add(Changes *changes, const Change *change)
{
    Arena *arena = &changes->strings;
    vec_push(&changes->list, (Change){copy(arena, change->name), copy(arena, change->before),
                                      copy(arena, change->after), copy(arena, change->where),
                                      copy(arena, change->origin)});
}

void changes_free(Changes *changes)
{
    vec_free(&changes->list);
    vec_free(&changes->notes);
    arena_free(&changes->strings);
}

void edits_add(Edits *edits, const Edit *edit)
{
    Edit added = *edit;
    added.target = copy(&edits->strings, edit->target);
    added.name = copy(&edits->strings, edit->name);
    added.text = copy(&edits->strings, edit->text);
    vec_push(&edits->list, added);
}

void edits_free(Edits *edits)
{
    vec_free(&edits->list);
    arena_free(&edits->strings);
}

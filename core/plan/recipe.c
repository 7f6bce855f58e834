// A recipe's result, and the checks on the words that go into it.
#include <ctype.h>
#include <strings.h>

#include "core/plan/recipe_parts.h"

enum { LONGEST_WORD = 64, LARGEST_ALLOWANCE = 100000000 };

void recipe_add_file(Recipe *recipe, const char *name, const char *text, const char *target)
{
    size_t i = 0;
    while (i < recipe->files.count && strcmp(recipe->files.at[i].text, text) != 0)
        i++;
    if (i == recipe->files.count)
        vec_push(&recipe->files, (RecipeFile){name, .text = text});
    if (target)
        vec_push(&recipe->files.at[i].targets, target);
}

bool recipe_check_word(const char *word, const char *what, const char *extras, Error *error)
{
    if (!isalnum((unsigned char)*word))
        return fail(error, "%s must start with a letter or a digit", what);
    if (strlen(word) > LONGEST_WORD)
        return fail(error, "%s is longer than the limit of %d characters", what, LONGEST_WORD);
    for (const char *c = word; *c; c++)
        if (!(isascii(*c) && isalnum(*c)) && !strchr(extras, *c))
            return fail(error, "%s cannot be %s: use only letters, digits and %s", word, what,
                        extras);
    return true;
}

bool recipe_check_name(const char *word, const char *what, Error *error)
{
    return recipe_check_word(word, what, "_", error) &&
           (!isdigit(*word) || fail(error, "%s cannot be %s: start with a letter", word, what));
}

static bool read_allowance(char *item, const char *what, Allowance *allowance, Error *error)
{
    char *number = strchr(item, '='), *end = NULL;
    long amount = number ? strtol(number + 1, &end, 10) : 0;
    if (amount < 1 || amount > LARGEST_ALLOWANCE || *end)
        return fail(error, "%s is not NAME=N, with N a whole number from 1 to %d", item,
                    LARGEST_ALLOWANCE);
    *number = '\0';
    *allowance = (Allowance){string_trim(item), amount};
    return recipe_check_name(allowance->name, what, error);
}

bool recipe_read_allowances(Recipe *recipe, const char *list, const char *what,
                            Allowances *allowances, Error *error)
{
    Strings items = {0};
    string_split_trimmed(&recipe->arena, list, ",", &items);
    Allowance *read = arena_new(&recipe->arena, Allowance, items.count);
    *allowances = (Allowances){read, items.count};
    bool ok = items.count || fail(error, "expected NAME=N, or several with commas between");
    for (size_t i = 0; ok && i < items.count; i++) {
        ok = read_allowance(arena_string(&recipe->arena, items.at[i]), what, &read[i], error);
        for (size_t earlier = 0; ok && earlier < i; earlier++)
            ok = strcasecmp(read[earlier].name, read[i].name) != 0 ||
                 fail(error, "%s is given twice", read[i].name);
    }
    vec_free(&items);
    return ok;
}

const char *recipe_in_groups(Recipe *recipe, const char *attribute, const char *groups)
{
    Text pattern = {0};
    for (const char *c = groups; *c; c++)
        text_format(&pattern, *c == '.' ? "[%c]" : "%c", *c);
    return arena_format(&recipe->arena, "regexp(\"^(%s)[.@]\", strcat(%s ?: \"\", \"@\"), \"i\")",
                        text_finish(&pattern, &recipe->arena), attribute);
}

void recipe_edits(const Recipe *recipe, Edits *edits)
{
    vec_each(file, &recipe->files) {
        if (!file->targets.count)
            edits_add(edits, &(Edit){EDIT_MAP, .name = file->name, .text = file->text});
        vec_each(target, &file->targets)
            edits_add(edits, &(Edit){EDIT_CONFIG, *target, file->name, .text = file->text});
    }
}

bool recipe_read_guards(const Recipe *recipe, Guards *guards, Error *error)
{
    vec_each(line, &recipe->guards) {
        Guard guard;
        if (!guard_parse(*line, &guard, error))
            return false;
        vec_push(guards, guard);
    }
    return true;
}

void recipe_free(Recipe *recipe)
{
    vec_each(file, &recipe->files)
        vec_free(&file->targets);
    vec_free(&recipe->files);
    vec_free(&recipe->guards);
    vec_free(&recipe->notes);
    arena_free(&recipe->arena);
}

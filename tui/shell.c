#include "tui/shell.h"

#include <stdio.h>

#include "core/config/knob.h"
#include "tui/command.h"
#include "tui/complete.h"
#include "tui/glyphs.h"
#include "tui/options.h"
#include "tui/theme.h"

// Where the cursor stands, and what may go there.
typedef struct {
    const char *word;       // as far as it is typed
    OptionId option;        // whose value it is, or OPTION_COUNT
    const Command *command; // the one that ends the line, once it is named
    Text before;            // that command's words so far
    const char *paths;      // "files" or "folders", if the word is one
    Strings candidates;
    Arena arena;
} Cursor;

static void pass_word(Cursor *cursor, const char *word)
{
    if (cursor->option != OPTION_COUNT) {
        cursor->option = OPTION_COUNT;
        return;
    }
    bool verbatim = cursor->command && command_is_verbatim(cursor->command);
    OptionId id = verbatim ? OPTION_COUNT : option_find(word);
    if (id != OPTION_COUNT) {
        cursor->option = program_options[id].value && !strchr(word, '=') ? id : OPTION_COUNT;
        return;
    }
    if (!cursor->before.length)
        cursor->command = command_find(word, NULL);
    // Only options and the number of words count, so a word may end at its own quote.
    text_format(&cursor->before, "'%.*s' ", (int)strcspn(word, "'"), word);
}

static void read_line(Cursor *cursor, const char *line)
{
    // The mark makes a word at the cursor even where nothing is typed yet.
    Words words = {.line = arena_format(&cursor->arena, "%s$", line)};
    const char *word = NULL;
    for (size_t passed = 0;; passed++) {
        bool closed = words_next(&words, &cursor->arena, &word, NULL);
        if (!closed || !*words.line)
            break;
        if (passed)
            pass_word(cursor, word);
    }
    cursor->word = arena_span(&cursor->arena, word, strlen(word) - 1);
    const char *equals = strchr(cursor->word, '=');
    if (equals && *cursor->word == '-' && cursor->option == OPTION_COUNT) {
        pass_word(cursor, arena_span(&cursor->arena, cursor->word, equals - cursor->word));
        cursor->word = equals + 1;
    }
}

// Completes `before` and then `typed`, which may be a whole command. Returns whether a path is due.
static bool offer_command_words(Cursor *cursor, const char *before, const char *typed)
{
    Vocabulary vocabulary = {0};
    size_t count;
    const Knob *knobs = knob_table(&count);
    for (const Knob *knob = knobs; knob < knobs + count; knob++)
        if (!strchr(knob->name, '*'))
            vec_push(&vocabulary.knobs, knob->name);
    const char *line = arena_format(&cursor->arena, "%s%s", before, typed);
    Completion completion = complete_line(line, &vocabulary, NULL, &cursor->arena);
    int kept = (int)(strlen(typed) - completion.length);
    vec_each(match, &completion.matches)
        vec_push(&cursor->candidates, arena_format(&cursor->arena, "%.*s%s", kept, typed, *match));
    vec_free(&completion.matches);
    vocabulary_free(&vocabulary);
    return completion.is_path;
}

static void offer_values(Cursor *cursor)
{
    const char *placeholder = program_options[cursor->option].value;
    if (cursor->option == OPTION_DEMO)
        source_demo_names(&cursor->arena, &cursor->candidates);
    else if (cursor->option == OPTION_THEME)
        theme_names(&cursor->arena, &cursor->candidates);
    else if (cursor->option == OPTION_COMMAND)
        offer_command_words(cursor, "", cursor->word);
    else if (cursor->option == OPTION_SCRIPT || !strcmp(placeholder, "FILE"))
        cursor->paths = "files";
    else if (!strcmp(placeholder, "DIR"))
        cursor->paths = "folders";
}

static void offer_words(Cursor *cursor)
{
    bool dashed = *cursor->word == '-';
    const char *unsplit = arena_span(&cursor->arena, cursor->word, strcspn(cursor->word, " "));
    if (offer_command_words(cursor, text_string(&cursor->before), unsplit) && !dashed)
        cursor->paths = "files";
    if (dashed && !(cursor->command && command_is_verbatim(cursor->command)))
        for (OptionId id = 0; id < OPTION_COUNT; id++)
            vec_push(&cursor->candidates, program_options[id].name);
}

void shell_complete(const char *line)
{
    Cursor cursor = {.option = OPTION_COUNT};
    read_line(&cursor, line);
    if (cursor.option != OPTION_COUNT)
        offer_values(&cursor);
    else
        offer_words(&cursor);
    puts(cursor.paths ? cursor.paths : "words");
    vec_each(candidate, &cursor.candidates)
        if (!cursor.paths && string_has_prefix_nocase(*candidate, cursor.word) &&
            !strcmp(*candidate, glyphs_defuse(&cursor.arena, *candidate)))
            puts(*candidate);
    vec_free(&cursor.candidates);
    text_free(&cursor.before);
    arena_free(&cursor.arena);
}

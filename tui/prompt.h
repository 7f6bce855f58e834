// A line editor that never blocks: readline, fed one key at a time. There is only one.
#pragma once

#include "core/base/text.h"

typedef enum { PROMPT_EDITING, PROMPT_ACCEPTED, PROMPT_CANCELLED } PromptState;

void prompt_start(void);
void prompt_stop(void);
// `remembers` gives it the history, which is kept from one run to the next.
void prompt_open(const char *label, const char *text, bool remembers);
bool prompt_is_open(void);
// Unless it is still editing, the prompt is closed afterwards.
PromptState prompt_press(int key);
// Replaces the `length` bytes before the cursor.
void prompt_replace(size_t length, const char *text);

// The label changes during a search. Once it is accepted, the text lasts until the next opening.
const char *prompt_label(void);
const char *prompt_text(void);
// In bytes.
size_t prompt_cursor(void);

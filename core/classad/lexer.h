// Splits ClassAd source into tokens. Private to core/classad.
#pragma once

#include "core/classad/syntax.h"

// Punctuation is its own character.
enum { TOKEN_END = 256, TOKEN_BAD, TOKEN_LITERAL, TOKEN_NAME, TOKEN_OPERATOR, TOKEN_DEFAULT };

typedef struct {
    Syntax syntax;
    const char *start, *next; // the token's extent in the source
    int token;
    Operator op;
    Value literal;
    Text text;           // of a name or a string; the owner frees it
    const char *problem; // of a TOKEN_BAD
} Lexer;

void lexer_advance(Lexer *lexer);
// Where an operand is due, a minus that touches a number is part of it.
void lexer_join_sign(Lexer *lexer);
// The length of the bare name that starts `text`; 0 if none does.
size_t name_length(const char *text);

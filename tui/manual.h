// --help and the man page, made from the tables of options, commands and keys.
#pragma once

void manual_print_help(void);
// Fills in tui/eyrie.1.in.
void manual_print_page(void);

// Completes eyrie's own command line for bash and zsh (packaging/eyrie.bash, eyrie.zsh).
#pragma once

// `line` runs from the program's name to the cursor. Prints "files" or "folders", which the shell
// lists itself, or "words" and then one a line. After "--option=", these are the value alone.
// No pool is read.
void shell_complete(const char *line);

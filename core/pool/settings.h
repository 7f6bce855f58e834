// Reads knobs into the fields of a policy, one table row each.
#pragma once

#include "core/pool/policy.h"

typedef enum { SETTING_FLAG, SETTING_NUMBER, SETTING_EXPRESSION, SETTING_TEXT } SettingType;

typedef struct {
    const char *knob;
    SettingType type;
    size_t offset; // of a bool, a double, a const Expr * or an interned string
} Setting;

// One daemon reading its config.
typedef struct {
    const Config *config;
    Daemon daemon;
    Arena scratch;
    Error *error;
} SettingReader;

// A field is left alone if its knob is not set.
bool settings_read(SettingReader *reader, const Setting *settings, size_t count, void *fields);
bool setting_expression(SettingReader *reader, const char *knob, const Expr **expr);
bool setting_in_range(SettingReader *reader, const char *knob, double least, double most,
                      double *number);
// Appends the items of a list; they last as long as the reader.
void setting_list(SettingReader *reader, const char *knob, Strings *items);

// Allocates a daemon's policy, whose first member is a DaemonPolicy, for `policy` to own.
// `release` frees what the caller goes on to put in it.
void *policy_add_daemon(Policy *policy, size_t size, const SettingReader *reader, bool guessed,
                        void (*release)(DaemonPolicy *));

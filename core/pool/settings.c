#include "core/pool/settings.h"

static bool blame(SettingReader *reader, const char *knob)
{
    error_prefix(reader->error, "%s", knob);
    const Macro *macro = config_find(reader->config, reader->daemon, knob);
    if (reader->error)
        reader->error->column = 0; // it would count in the expanded value, not in the line
    if (macro)
        error_locate(reader->error, macro->file, macro->line);
    return false;
}

bool setting_expression(SettingReader *reader, const char *knob, const Expr **expr)
{
    const char *text = config_value(reader->config, reader->daemon, knob, &reader->scratch);
    if (!text)
        return true;
    *expr = expr_parse(store_lasting(), text, reader->error);
    return *expr || blame(reader, knob);
}

bool setting_in_range(SettingReader *reader, const char *knob, double least, double most,
                      double *number)
{
    if (!config_value(reader->config, reader->daemon, knob, &reader->scratch))
        return true;
    if (!config_number(reader->config, reader->daemon, knob, number, reader->error))
        return false;
    if (*number >= least && *number <= most)
        return true;
    error_set(reader->error, "%.15g is %s than %.15g", *number, *number < least ? "less" : "more",
              *number < least ? least : most);
    return blame(reader, knob);
}

void setting_list(SettingReader *reader, const char *knob, Strings *items)
{
    const char *text = config_value(reader->config, reader->daemon, knob, &reader->scratch);
    string_split(&reader->scratch, text ? text : "", LIST_SEPARATORS, items);
}

static bool read_one(SettingReader *reader, const Setting *setting, void *field)
{
    const Config *config = reader->config;
    if (setting->type == SETTING_FLAG)
        return config_boolean(config, reader->daemon, setting->knob, field, reader->error);
    if (setting->type == SETTING_NUMBER)
        return config_number(config, reader->daemon, setting->knob, field, reader->error);
    if (setting->type == SETTING_EXPRESSION)
        return setting_expression(reader, setting->knob, field);
    const char *text = config_value(config, reader->daemon, setting->knob, &reader->scratch);
    if (text)
        *(const char **)field = intern(text);
    return true;
}

bool settings_read(SettingReader *reader, const Setting *settings, size_t count, void *fields)
{
    for (size_t i = 0; i < count; i++)
        if (!read_one(reader, &settings[i], (char *)fields + settings[i].offset))
            return false;
    return true;
}

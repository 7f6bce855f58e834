#include "core/pool/settings.h"

bool setting_expression(SettingReader *reader, const char *knob, const Expr **expr)
{
    const Expr *set;
    if (!config_expression(reader->config, reader->daemon, knob, &set, reader->error))
        return false;
    if (set)
        *expr = set;
    return true;
}

bool setting_in_range(SettingReader *reader, const char *knob, double least, double most,
                      double *number)
{
    double unset = *number;
    if (!config_number(reader->config, reader->daemon, knob, number, reader->error))
        return false;
    if (*number == unset || (*number >= least && *number <= most))
        return true;
    error_set(reader->error, "%.15g is %s than %.15g", *number, *number < least ? "less" : "more",
              *number < least ? least : most);
    return config_blame(reader->config, reader->daemon, knob, reader->error);
}

void setting_list(SettingReader *reader, const char *knob, Strings *items)
{
    config_list(reader->config, reader->daemon, knob, &reader->scratch, items);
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

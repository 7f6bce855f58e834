#include "core/sched/kin.h"

Column *kins_column(Kins *kins, Name name)
{
    vec_extend_to(&kins->by_name, name + 1);
    if (!kins->by_name.at[name])
        kins->by_name.at[name] = mem_copy(&(Column){.name = name}, 1, sizeof(Column));
    return kins->by_name.at[name];
}

void kins_free(Kins *kins)
{
    vec_each(column, &kins->by_name) {
        if (!*column)
            continue;
        vec_free(&(*column)->by_kin);
        vec_free(&(*column)->references);
        map_free(&(*column)->seen);
        free(*column);
    }
    vec_free(&kins->by_name);
    vec_free(&kins->all);
    map_free(&kins->ids);
}

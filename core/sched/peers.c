#include "core/sched/peers.h"

const Peers *peers_list(const uint32_t *class_of, size_t count, Arena *arena)
{
    Peers list[64 + 1];
    uint8_t table[UINT8_MAX + 1] = {0}, length = 0; // places in the list, counted from 1
    for (size_t bit = 0; bit < count;) {
        uint32_t class = class_of[bit];
        uint64_t run = 0;
        for (; bit < count && class_of[bit] == class; bit++)
            run |= (uint64_t)1 << bit;
        uint8_t at = (uint8_t) class;
        while (table[at] && list[table[at] - 1].class != class)
            at++;
        if (!table[at]) {
            list[length] = (Peers){.class = class};
            table[at] = ++length;
        }
        list[table[at] - 1].offers |= run;
    }
    list[length] = (Peers){0};
    return arena_copy(arena, list, length + 1, sizeof *list);
}

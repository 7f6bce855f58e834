#include "core/sched/peers.h"

const Peers *peers_list(const uint32_t *class_of, size_t count, size_t word, Arena *arena)
{
    Peers list[64 + 1];
    uint8_t table[UINT8_MAX + 1] = {0}, length = 0; // places in the list, counted from 1
    for (size_t offer = word * 64; offer < count && offer / 64 == word; offer++) {
        uint8_t at = (uint8_t)class_of[offer];
        while (table[at] && list[table[at] - 1].class != class_of[offer])
            at++;
        if (!table[at]) {
            list[length] = (Peers){.class = class_of[offer]};
            table[at] = ++length;
        }
        list[table[at] - 1].offers |= (uint64_t)1 << offer % 64;
    }
    list[length] = (Peers){0};
    return arena_copy(arena, list, length + 1, sizeof *list);
}

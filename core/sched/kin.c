#include "core/sched/kin.h"

static void find_peers(Kins *kins, size_t count)
{
    uint64_t *of_kin = mem_zeroed(kins->all.count, sizeof *of_kin);
    for (size_t first = 0; first < count; first += 64) {
        size_t end = first + 64 < count ? first + 64 : count;
        for (size_t offer = first; offer < end; offer++)
            of_kin[kins->of_offer[offer]] |= (uint64_t)1 << offer % 64;
        for (size_t offer = first; offer < end; offer++)
            kins->peers[offer] = of_kin[kins->of_offer[offer]];
        for (size_t offer = first; offer < end; offer++)
            of_kin[kins->of_offer[offer]] = 0;
    }
    free(of_kin);
}

Kins kins_find(const Offers *offers, Arena *arena)
{
    size_t count = offers->all.count;
    Kins kins = {offers, .of_offer = arena_new(arena, uint32_t, count),
                 .peers = arena_new(arena, uint64_t, count)};
    Map ids = {0};
    for (Id offer = 0; offer < count; offer++) {
        uint64_t key = offer_storage_key(offers, offer);
        Id id = kins.of_offer[offer] = map_number(&ids, key);
        if (id < kins.all.count)
            kins.all.at[id].alone = false;
        else
            vec_push(&kins.all, (Kin){offer, map_number(&offers->engine->kins.ids, key), true});
    }
    map_free(&ids);
    find_peers(&kins, count);
    return kins;
}

static Stored read_stored(const Offers *offers, Id offer, Name name)
{
    OfferRecord record = offer_record(offers, offer);
    Stored stored = {.kind = STORED_DIFFERS};
    if (offer_attribute_is_stored(&record, name))
        stored.kind =
            slot_find_stored(&record.slot, name, &stored.value) ? STORED_VALUE : STORED_MISSING;
    return stored;
}

const Stored *kins_stored(const Kins *kins, Name name)
{
    KinMemory *memory = &kins->offers->engine->kins;
    vec_extend_to(&memory->by_name, name + 1);
    vec_extend_to(&memory->by_name.at[name], memory->ids.count);
    Stored *stored = memory->by_name.at[name].at;
    vec_each(kin, &kins->all)
        if (stored[kin->lasting].kind == STORED_UNREAD)
            stored[kin->lasting] = read_stored(kins->offers, kin->first, name);
    return stored;
}

void kin_memory_free(KinMemory *memory)
{
    vec_each(stored, &memory->by_name)
        vec_free(stored);
    vec_free(&memory->by_name);
    map_free(&memory->ids);
}

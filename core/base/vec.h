// Growable arrays. A zeroed one is empty and ready. The macros evaluate `vec` more than once.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

#define Vec(Type) \
    struct { \
        Type *at; /* NOLINT(bugprone-macro-parentheses): a type takes none */ \
        size_t count, capacity; \
    }

typedef Vec(const char *) Strings;
typedef Vec(uint32_t) Ids;

#define vec_grow(vec) \
    ((vec)->capacity = (vec)->capacity ? (vec)->capacity * 2 : 8, \
     (vec)->at = mem_resize((void *)(vec)->at, (vec)->capacity, sizeof *(vec)->at))

#define vec_push(vec, ...) \
    do { \
        __typeof__(*(vec)->at) pushed_ = (__VA_ARGS__); \
        if (!(vec)->at || (vec)->count == (vec)->capacity) \
            vec_grow(vec); \
        (vec)->at[(vec)->count++] = pushed_; \
    } while (0)

// Makes room for `more` at once, which leaves no outgrown blocks behind.
#define vec_reserve(vec, more) \
    ((vec)->capacity = (vec)->count + (more) + 1, \
     (vec)->at = mem_resize((void *)(vec)->at, (vec)->capacity, sizeof *(vec)->at))

// Appends zeroed elements until there are `least`.
#define vec_extend_to(vec, least) \
    do { \
        size_t least_ = (least); \
        if (least_ > (vec)->capacity) \
            vec_reserve(vec, least_ + least_ / 2 - (vec)->count); \
        if (least_ > (vec)->count) { \
            memset((void *)((vec)->at + (vec)->count), 0, \
                   (least_ - (vec)->count) * sizeof *(vec)->at); \
            (vec)->count = least_; \
        } \
    } while (0)

// Declares `item` as a pointer to each element in turn. The body must not grow the array.
#define vec_each(item, vec) \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator takes none */ \
    for (__typeof__(*(vec)->at) *item = (vec)->at; (item) && (item) < (vec)->at + (vec)->count; \
         (item)++)

// Gives a shallow copy of an array its own elements.
#define vec_unshare(vec) \
    ((vec)->capacity = (vec)->count, \
     (vec)->at = mem_copy((vec)->at, (vec)->count, sizeof *(vec)->at))

#define vec_sort(vec, compare) \
    ((vec)->at ? qsort((void *)(vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)

// Drops the oldest elements, if there are more than `most`.
#define vec_keep_last(vec, most) \
    ((vec)->count <= (most) \
         ? (void)0 \
         : (memmove((vec)->at, (vec)->at + (vec)->count - (most), (most) * sizeof *(vec)->at), \
            (void)((vec)->count = (most))))

#define vec_free(vec) \
    (free((void *)(vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)

// For short arrays that serve as sets.
static inline bool ids_have(const Ids *ids, uint32_t id)
{
    vec_each(known, ids)
        if (*known == id)
            return true;
    return false;
}

// Returns whether it was new.
static inline bool ids_add_once(Ids *ids, uint32_t id)
{
    if (ids_have(ids, id))
        return false;
    vec_push(ids, id);
    return true;
}

// -1, 0 or 1, for sorting.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

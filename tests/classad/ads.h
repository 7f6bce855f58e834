// Ads from text and back, for the tests of core/classad.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "core/classad/ad_reader.h"

static inline bool read_bytes(Store *store, const void *bytes, size_t size, Ads *ads, Error *error)
{
    int descriptor = memfd_create("ads", 0);
    if (pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        abort();
    bool is_read = ads_read_descriptor(store, descriptor, "input", ads, error);
    close(descriptor);
    return is_read;
}

// As `-long` prints it.
static inline void write_ad(const Ad *ad, Text *text)
{
    Attributes attributes = {0};
    ad_attributes(ad, &attributes);
    vec_each(attribute, &attributes) {
        text_format(text, "%s = ", name_text(attribute->name));
        value_unparse(attribute->value, text);
        text_add_char(text, '\n');
    }
    text_add_char(text, '\n');
    vec_free(&attributes);
}

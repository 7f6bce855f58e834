// libFuzzer target: reads ads in any format. See docs/classads.md.
#include "tests/classad/ads.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    Text text = {0};
    if (!read_bytes(store, bytes, size, &ads, &error) && (!error.cause || error.line < 1))
        abort();
    vec_each(ad, &ads)
        write_ad(*ad, &text);
    text_free(&text);
    error_clear(&error);
    vec_free(&ads);
    store_release(store);
    return 0;
}

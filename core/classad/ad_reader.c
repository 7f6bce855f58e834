#include "core/classad/ad_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/classad/reader.h"

static bool read_any_format(Reader *reader)
{
    while (reader->end - reader->at < 3 && reader_fill(reader))
        continue;
    reader->at += byte_order_mark_length(reader->at);
    if (strncmp(reader->at, "\xFF\xFE", 2) == 0 || strncmp(reader->at, "\xFE\xFF", 2) == 0)
        return fail(reader->error,
                    "this is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8 FILE");
    bool has_lines = *reader->at != '[' && *reader->at != '{';
    if (has_lines && !file_check_line_ends(reader->at, reader->error))
        return false;
    int first = reader_skip_remarks(reader);
    if (first == '<')
        return fail(reader->error, "this is XML; convert it with: condor_status -ads:xml FILE "
                                   "-long (for jobs: condor_q -jobads:xml FILE -long)");
    return first == '[' || first == '{' ? read_bracketed_format(reader) : read_long_format(reader);
}

static void free_reader(Reader *reader)
{
    vec_each(statement, &reader->statements)
        text_free(&(*statement)->text);
    vec_free(&reader->statements);
    series_free(&reader->series);
    map_free(&reader->columns);
    arena_free(&reader->arena);
    text_free(&reader->scratch);
    free(reader->buffer);
}

bool ads_read_sifting(Store *store, int descriptor, const char *label, Ads *ads, BadAds *bad,
                      Error *error)
{
    Reader reader = {.ads = ads,
                     .bad = bad,
                     .error = error,
                     .descriptor = descriptor,
                     .line = 1,
                     .series.store = store_annex(store)};
    reader.buffer = reader.at = reader.end = mem_string("");
    reader.previous = &reader.opening;
    size_t count = ads->count;
    bool is_read = read_any_format(&reader) && !reader.has_failed;
    if (!is_read) {
        error_locate(error, label, reader.line);
        ads->count = count;
    }
    free_reader(&reader);
    return is_read;
}

bool ads_read_descriptor(Store *store, int descriptor, const char *label, Ads *ads, Error *error)
{
    return ads_read_sifting(store, descriptor, label, ads, NULL, error);
}

bool ads_read_file(Store *store, const char *path, Ads *ads, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "%s", strerror(errno));
        error_locate(error, path, 0);
        return false;
    }
    bool is_read = ads_read_descriptor(store, descriptor, path, ads, error);
    close(descriptor);
    return is_read;
}

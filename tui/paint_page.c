// Shares the screen's lines among a page's parts, and paints them.
#include "tui/canvas.h"
#include "tui/parts.h"
#include "tui/state.h"

enum { SAMPLED_ROWS = 100, SHORTEST_TABLE = 2, SNUG_SELECTION = 4 };

typedef struct {
    Part *part;
    int wanted, height;
    bool selected, fixed;
} Share;

typedef struct {
    Share *at;
    size_t count;
    bool tight; // a table's header does for the blank line before it
} Shares;

static bool has_gap(const Shares *shares, const Part *part)
{
    return !part->joined && !(shares->tight && part->table.rows.count && !part->table.untitled);
}

static int lines_taken(const Shares *shares)
{
    int taken = 0;
    vec_each(share, shares)
        if (share->height)
            taken += share->height + (taken && has_gap(shares, share->part));
    return taken;
}

// How readily it gives up a line: the tallest table first, and paragraphs last.
static int slack(const Share *share)
{
    if (share->fixed || share->part->whole || share->part->kind == PART_TEXT)
        return 0;
    if (share->part->kind == PART_TILES)
        return share->height - SNUG_SELECTION;
    return share->selected ? 1 + share->height - SNUG_SELECTION
                           : 2 * (share->height - SHORTEST_TABLE);
}

// When all are as short as they can be, parts go from the bottom up; the selection goes last.
static void shorten(Shares *shares)
{
    Share *slackest = shares->at, *lowest = NULL, *selected = shares->at;
    vec_each(share, shares) {
        slackest = slack(share) >= slack(slackest) ? share : slackest;
        lowest = share->height && !share->selected ? share : lowest;
        selected = share->selected ? share : selected;
    }
    if (!shares->tight && slack(slackest) <= 2)
        shares->tight = true;
    else if (slack(slackest) > 0)
        slackest->height--;
    else if (lowest)
        lowest->height = lowest->part->kind == PART_TEXT ? lowest->height - 1 : 0;
    else
        selected->height--;
}

static Shares share_lines(Console *console, int width, int height)
{
    Frame *frame = console_frame(console);
    Page *page = frame->page;
    Shares shares = {arena_new(&console->painting, Share, page->parts.count),
                     .count = page->parts.count};
    for (size_t i = 0; i < shares.count; i++) {
        Part *part = page->parts.at[i];
        size_t wanted = part_height(part, width, &console->painting);
        Share *share = &shares.at[i];
        *share = (Share){part, wanted < (size_t)height ? (int)wanted : height,
                         .selected = &part->table == frame_table(frame)};
        share->height = part->optional && !share->selected ? 0 : share->wanted;
        // What lies below it changes with the selection, and must not make it jump.
        share->fixed = page->query.view->follows_selection && &part->table == page->table &&
                       height > 2 * SNUG_SELECTION;
        if (share->fixed && share->height > height / 3)
            share->height = height / 3;
    }
    while (lines_taken(&shares) > height)
        shorten(&shares);
    vec_each(share, &shares) {
        int spare = height - lines_taken(&shares) - !share->height;
        if (share->height ? !share->fixed : share->part->optional && spare > SHORTEST_TABLE)
            share->height =
                share->wanted < share->height + spare ? share->wanted : share->height + spare;
    }
    return shares;
}

static void scroll_to(Cursor *cursor, size_t count, size_t rows)
{
    if (cursor->row >= cursor->top + rows)
        cursor->top = cursor->row + 1 - rows;
    if (cursor->top + rows > count)
        cursor->top = count > rows ? count - rows : 0;
}

// Only the rows on the screen are formatted, and a sample of the rest, once, for the widths.
static void paint_scrolled(Console *console, Table *table, Cursor *cursor, bool selected,
                           Region *region)
{
    int y = region->y, titled = !table->untitled && region->height > 1;
    size_t rows = (size_t)(region->height - titled), count = table->rows.count;
    scroll_to(cursor, count, rows);
    if (!table->measured)
        grid_measure(table, 0, count, 1 + count / SAMPLED_ROWS);
    table->measured = true;
    grid_measure(table, cursor->top, cursor->top + rows, 1);
    region->top = cursor->top;
    region->grid =
        grid_fit(table, canvas_width() - 2, selected ? console_frame(console)->skipped_columns : 0,
                 &console->painting);
    Line line = grid_header(&region->grid);
    if (titled)
        console_paint_line(console, y++, &line, ROLE_TEXT);
    Cell cell = cell_open(table);
    for (size_t row = cursor->top; row < cursor->top + rows && row < count; row++) {
        line = grid_row(&region->grid, &cell, row);
        console_paint_line(console, y++, &line,
                           selected && row == cursor->row ? ROLE_SELECTED : ROLE_TEXT);
    }
    cell_close(&cell);
    if (selected)
        console->page_rows = (int)rows;
}

static void paint_part(Console *console, const Share *share, size_t index, int y)
{
    Frame *frame = console_frame(console);
    Table *table = &share->part->table;
    Region region = {index, y, .height = share->height};
    if (table->rows.count && (share->selected || table == frame->page->table)) {
        paint_scrolled(console, table, share->selected ? frame_cursor(frame) : &frame->cursor,
                       share->selected, &region);
    } else {
        Lines lines = {0};
        part_lines(share->part, canvas_width() - 2, (size_t)share->height, &console->painting,
                   &lines);
        vec_each(line, &lines)
            console_paint_line(console, y++, line, ROLE_TEXT);
        vec_free(&lines);
    }
    if (table->rows.count)
        vec_push(&console->regions, region);
}

void console_paint_page(Console *console, int top, int height)
{
    console->regions.count = 0;
    if (!console_frame(console)->page || height < 1 || canvas_width() < 3)
        return;
    Shares shares = share_lines(console, canvas_width() - 2, height);
    int y = top;
    vec_each(share, &shares) {
        if (!share->height)
            continue;
        y += y > top && has_gap(&shares, share->part);
        paint_part(console, share, (size_t)(share - shares.at), y);
        y += share->height;
    }
}

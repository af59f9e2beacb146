// A team's cells as pixels. Images are worked on with rows as wide as the tiles, and trimmed as they are written out.
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

enum { FULL_STEP = 255, MOST_TAPS = 2 * PROWL_MAX_BLUR + 1, ROW_MARGIN = 64 };

static size_t pitch_of(const ProwlFog *fog) { return (size_t)fog->terrain.extent.tiles_across * PROWL_FOG_TILE; }

static bool fade_tile(const ProwlFog *fog, const uint64_t *bright, const uint64_t *dim, int32_t tile, uint8_t step,
                      uint8_t *image) {
    const ProwlFogExtent *stack = &fog->floors.stack;
    ProwlCellBox patch = prowl_tile_patch(stack, tile);
    ptrdiff_t word = prowl_word_at(stack, patch.left, patch.top);
    uint8_t *corner = image + (size_t)patch.top * pitch_of(fog) + (size_t)patch.left;
    return fog->raster.kernels->fade(bright + word, dim + word, step, corner, pitch_of(fog));
}

// Draws the tiles of one floor that a patch touches. A plane's rows are adjacent words, so a floor's planes start that
// many words on.
static void draw_planes(const ProwlFog *fog, ProwlCellBox patch, const uint64_t *bright, const uint64_t *dim,
                        uint8_t *image) {
    for (int32_t y = patch.top & ~63; y < patch.bottom; y += PROWL_FOG_TILE) {
        for (int32_t x = patch.left; x < patch.right; x += PROWL_FOG_TILE) {
            fade_tile(fog, bright, dim, prowl_tile_at(&fog->terrain.extent, x, y), FULL_STEP, image);
        }
    }
}

void prowl_fog_snap_light(ProwlFog *fog, int team) {
    const ProwlFogTeam *viewer = fog->teams[team];
    for (int32_t tile = 0; viewer->light && tile < prowl_tile_count(&fog->floors.stack); tile++) {
        fade_tile(fog, viewer->planes.visible, viewer->planes.explored, tile, FULL_STEP,
                  (uint8_t *)prowl_on_cache_line(viewer->light));
    }
}

void prowl_fog_fade(ProwlFog *fog, double seconds) {
    if (fog->definition.fade == 0 || !fog->fading) return;
    // The addition lets updates that add up to the fade's length finish it.
    double owed = prowl_min(fog->fade_owed + FULL_STEP * seconds / fog->definition.fade + 1e-9, FULL_STEP);
    uint8_t step = (uint8_t)owed;
    fog->fade_owed = owed - step;
    for (ProwlTeams left = step > 0 ? fog->fading : 0; left; left &= left - 1) {
        ProwlFogTeam *team = fog->teams[prowl_first_bit(left)];
        ProwlFogTiles tiles = team->fading;
        team->fading = (ProwlFogTiles){0};
        uint8_t *light = (uint8_t *)prowl_on_cache_line(team->light);
        bool goes_on = false;
        for (int32_t tile = 0; (tile = prowl_take_tile(&fog->floors.stack, &tiles, tile)) >= 0;) {
            if (!fade_tile(fog, team->planes.visible, team->planes.explored, tile, step, light)) continue;
            prowl_add_tile(&team->fading, tile);
            goes_on = true;
        }
        if (!goes_on) fog->fading &= ~prowl_team_bit(prowl_first_bit(left));
    }
}

// A tent of weights that add up to 256, so that an even field stays as it is.
typedef struct {
    int radius;
    uint16_t weights[MOST_TAPS];
    int32_t width;    // of the rows that are blurred
    uint8_t *columns; // scratch for one row, with a margin on each side
} Blur;

static Blur make_blur(int radius, int32_t width, uint8_t *scratch) {
    Blur blur = {.radius = radius, .width = width, .columns = scratch + ROW_MARGIN};
    int whole = (radius + 1) * (radius + 1);
    int left = 256;
    for (int tap = 0; tap < radius; tap++) {
        int weight = (256 * (tap + 1) + whole / 2) / whole;
        blur.weights[tap] = blur.weights[2 * radius - tap] = (uint16_t)weight;
        left -= 2 * weight;
    }
    blur.weights[radius] = (uint16_t)left;
    return blur;
}

// The cells at the fog's edge stand in for those beyond it.
static void blur_row(const ProwlFog *fog, const Blur *blur, const uint8_t *image, int32_t y, uint8_t *row) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    size_t pitch = pitch_of(fog);
    int32_t first = prowl_most(y - blur->radius, 0);
    int32_t last = prowl_least(y + blur->radius, extent->height - 1);
    uint16_t folded[MOST_TAPS] = {0};
    const uint16_t *weights = last - first == 2 * blur->radius ? blur->weights : folded;
    for (int tap = 0; weights == folded && tap <= 2 * blur->radius; tap++) {
        folded[prowl_least(prowl_most(y - blur->radius + tap, first), last) - first] += blur->weights[tap];
    }
    uint8_t *columns = blur->columns;
    size_t count = (size_t)(blur->width + 63) & ~(size_t)63;
    fog->raster.kernels->blend(image + (size_t)first * pitch, pitch, weights, last - first + 1, count, columns);
    memset(columns - PROWL_MAX_BLUR, columns[0], PROWL_MAX_BLUR);
    memset(columns + blur->width, columns[blur->width - 1], PROWL_MAX_BLUR);
    fog->raster.kernels->blend(columns - blur->radius, 1, blur->weights, 2 * blur->radius + 1, count, row);
}

static void draw_masks(const ProwlFog *fog, ProwlCellBox patch, const ProwlTeamPlanes *planes, uint8_t *images,
                       size_t size) {
    draw_planes(fog, patch, planes->explored, planes->explored, images);
    draw_planes(fog, patch, planes->visible, planes->visible, images + size);
    draw_planes(fog, patch, planes->previous, planes->previous, images + 2 * size);
    for (size_t at = (size_t)patch.top * pitch_of(fog); at < (size_t)patch.bottom * pitch_of(fog);
         at += sizeof(uint64_t)) {
        uint64_t now = 0;
        uint64_t before = 0;
        memcpy(&now, images + size + at, sizeof now);
        memcpy(&before, images + 2 * size + at, sizeof before);
        now &= ~before;
        memcpy(images + 3 * size + at, &now, sizeof now);
    }
}

// Gives the image or the four masks, `size` bytes each.
static const uint8_t *draw_images(const ProwlFog *fog, const ProwlPixelOptions *options, ProwlCellBox patch,
                                  uint8_t *room, size_t size) {
    const ProwlFogTeam *team = fog->teams[options->team];
    bool is_mask = options->layout == PROWL_LAYOUT_MASK;
    if (!team) return (const uint8_t *)memset(room, 0, is_mask ? 4 * size : size);
    size_t first_row = (size_t)options->floor * (size_t)prowl_floor_rows(&fog->terrain.extent);
    if (!is_mask && team->light) return (const uint8_t *)prowl_on_cache_line(team->light) + first_row * pitch_of(fog);
    ProwlTeamPlanes planes = {team->planes.visible + first_row, team->planes.previous + first_row,
                              team->planes.explored + first_row};
    if (is_mask) {
        draw_masks(fog, patch, &planes, room, size);
    } else {
        draw_planes(fog, patch, planes.visible, planes.explored, room);
    }
    return room;
}

static ProwlCellBox region_of(const ProwlFog *fog, const ProwlPixelOptions *options) {
    if (options->width == 0) return (ProwlCellBox){0, 0, fog->definition.width, fog->definition.height};
    return (ProwlCellBox){options->column, options->row, options->column + options->width,
                          options->row + options->height};
}

size_t prowl_fog_pixels_size(const ProwlFog *fog, const ProwlPixelOptions *options) {
    ProwlCellBox region = region_of(fog, options);
    return (size_t)(region.right - region.left) * (size_t)(region.bottom - region.top) *
           (options->layout == PROWL_LAYOUT_LIGHT ? 1 : 4);
}

ProwlStatus prowl_fog_write_pixels(ProwlFog *fog, const ProwlPixelOptions *options, uint8_t *pixels) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    ProwlCellBox region = region_of(fog, options);
    PROWL_ASSERT(region.left >= 0 && region.top >= 0 && region.right <= extent->width &&
                 region.bottom <= extent->height);
    ProwlCellBox patch =
        prowl_patch_within(extent, prowl_patch_grown(region, options->blur)); // all that the blur reads
    patch.left &= ~63;
    size_t width = (size_t)(region.right - region.left);
    size_t pitch = pitch_of(fog);
    size_t size = pitch * (size_t)extent->tiles_down * PROWL_FOG_TILE;
    size_t channels = options->layout == PROWL_LAYOUT_MASK ? 4 : 1;
    size_t scratch = 5 * pitch + 2 * (size_t)ROW_MARGIN;
    size_t needed = scratch + channels * size + PROWL_CACHE_LINE;
    if (needed > (size_t)fog->canvas.count) {
        if (!prowl_array_resize(&fog->canvas, needed)) return PROWL_OUT_OF_MEMORY;
        memset(fog->canvas.items, 0, (size_t)fog->canvas.count);
    }
    uint8_t *blurred = (uint8_t *)prowl_on_cache_line(fog->canvas.items);
    Blur blur = make_blur(options->blur, patch.right - patch.left, blurred + 4 * pitch);
    const uint8_t *images = draw_images(fog, options, patch, blurred + scratch, size) + patch.left;
    for (int32_t y = region.top; y < region.bottom; y++) {
        size_t first = (size_t)(y - region.top) * width;
        if (options->layout == PROWL_LAYOUT_LIGHT && blur.radius > 0 && width == pitch) {
            blur_row(fog, &blur, images, y, pixels + first);
            continue;
        }
        for (size_t channel = 0; blur.radius > 0 && channel < channels; channel++) {
            blur_row(fog, &blur, images + channel * size, y, blurred + channel * pitch);
        }
        const uint8_t *row = (blur.radius > 0 ? blurred : images + (size_t)y * pitch) + (region.left - patch.left);
        if (options->layout == PROWL_LAYOUT_LIGHT) {
            memcpy(pixels + first, row, width);
        } else if (options->layout == PROWL_LAYOUT_OVERLAY) {
            fog->raster.kernels->shade(row, fog->definition.color, width, pixels + 4 * first);
        } else {
            fog->raster.kernels->interleave(row, blur.radius > 0 ? pitch : size, width, pixels + 4 * first);
        }
    }
    return PROWL_OK;
}

// Running a batch. Only the windows of eyes that changed, or whose terrain did, are filled again; only the tiles under
// those are stamped again.
#include "fog/survey.h"

#include <math.h>
#include <string.h>

enum { EYES_IN_A_BATCH = 16, TILE_BYTES = PROWL_TILE * sizeof(uint64_t) };

static void disturb(ProwlSurvey *survey, const ProwlLookout *lookout) {
    ProwlPatch area = lookout->eye.area;
    if (area.right == 0) return;
    const ProwlExtent *extent = &survey->terrain->extent;
    ProwlTiles *tiles = &survey->teams[lookout->team]->disturbed;
    survey->disturbed |= prowl_team_bit(lookout->team);
    if (area.right - area.left <= PROWL_TILE && area.bottom - area.top <= PROWL_TILE) { // no branch to mispredict
        prowl_add_tile(tiles, prowl_tile_at(extent, area.left, area.top));
        prowl_add_tile(tiles, prowl_tile_at(extent, area.right - 1, area.top));
        prowl_add_tile(tiles, prowl_tile_at(extent, area.left, area.bottom - 1));
        prowl_add_tile(tiles, prowl_tile_at(extent, area.right - 1, area.bottom - 1));
        return;
    }
    for (int32_t y = area.top & ~63; y < area.bottom; y += PROWL_TILE) {
        for (int32_t x = area.left & ~63; x < area.right; x += PROWL_TILE) {
            prowl_add_tile(tiles, prowl_tile_at(extent, x, y));
        }
    }
}

static void make_stale(ProwlSurvey *survey, int32_t slot) {
    ProwlLookout *lookout = &survey->lookouts.items[slot];
    lookout->is_stale = true;
    survey->stale.items[survey->stale.count++] = slot;
    disturb(survey, lookout);
}

static void move_eyes(ProwlSurvey *survey, const ProwlRound *from, const ProwlRound *to) {
    for (int32_t i = from->eyes; i < to->eyes; i++) {
        const ProwlEyeChange *change = &survey->batch.eyes.items[i];
        ProwlLookout *lookout = &survey->lookouts.items[change->slot];
        disturb(survey, lookout);
        lookout->eye = change->eye;
        lookout->team = change->team;
        make_stale(survey, change->slot);
    }
}

// Whether an area overlaps the damage, or else any of some tiles.
static bool is_affected(const ProwlSurvey *survey, ProwlPatch area, const ProwlTiles *tiles) {
    for (int32_t y = area.top & ~63; y < area.bottom; y += PROWL_TILE) {
        for (int32_t x = area.left & ~63; x < area.right; x += PROWL_TILE) {
            int32_t tile = prowl_tile_at(&survey->terrain->extent, x, y);
            if (tiles ? prowl_has_tile(tiles, tile) : prowl_patches_overlap(area, survey->damage[tile])) return true;
        }
    }
    return false;
}

static void change_terrain(ProwlSurvey *survey, const ProwlRound *from, const ProwlRound *to) {
    if (from->patches == to->patches) return;
    const ProwlExtent *extent = &survey->terrain->extent;
    const ProwlBatch *batch = &survey->batch;
    int32_t cell = from->cells;
    for (int32_t i = from->patches; i < to->patches; i++) {
        ProwlPatch patch = batch->patches.items[i];
        survey->damage[prowl_tile_at(extent, patch.left, patch.top)] = patch;
        for (int32_t y = patch.top; y < patch.bottom && cell < to->cells; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                prowl_terrain_put(survey->terrain, x, y, batch->cells.items[cell++]);
            }
        }
    }
    for (int32_t slot = 0; slot < survey->lookouts.count; slot++) {
        const ProwlLookout *lookout = &survey->lookouts.items[slot];
        if (!lookout->is_stale && is_affected(survey, lookout->eye.area, NULL)) make_stale(survey, slot);
    }
    memset(survey->damage, 0, (size_t)prowl_tile_count(extent) * sizeof *survey->damage);
}

static void fill_windows(void *context, int32_t first, int32_t last, int thread) {
    ProwlSurvey *survey = context;
    ProwlSurveyScratch *scratch = &survey->scratch[thread];
    for (int32_t i = first; i < last; i++) {
        ProwlLookout *lookout = &survey->lookouts.items[survey->stale.items[i]];
        const ProwlEye *eye = &lookout->eye;
        int32_t depth = prowl_shadow_depth(&survey->terrain->extent, eye);
        ProwlWindow frame = prowl_window_frame(eye, depth);
        frame.words = lookout->window.words;
        lookout->window = frame;
        if (depth == 0) {
            prowl_sweep(survey->terrain, eye, &lookout->window, &scratch->beams);
            continue;
        }
        ProwlDisc *disc = &scratch->discs[prowl_least((int32_t)sqrt(eye->radius_squared), PROWL_EYE_BIT)];
        if (disc->radius_squared != eye->radius_squared) prowl_disc_prepare(disc, eye);
        survey->kernels->cast(survey->terrain, eye, &survey->shadows[depth / PROWL_DEPTH_STEP - 1],
                              disc->rows + PROWL_MAX_DEPTH, &lookout->window);
    }
}

// A window may be stamped whole, since outside the disturbed tiles its cells are there already.
static void stamp_windows(ProwlSurvey *survey) {
    const ProwlExtent *extent = &survey->terrain->extent;
    for (ProwlTeams left = survey->disturbed; left; left &= left - 1) {
        ProwlTeamSurvey *team = survey->teams[prowl_first_bit(left)];
        ProwlTiles tiles = team->disturbed;
        for (int32_t tile = 0; (tile = prowl_take_tile(extent, &tiles, tile)) >= 0;) {
            memset(team->own + prowl_tile_word(extent, tile), 0, TILE_BYTES);
        }
    }
    for (int32_t slot = 0; slot < survey->lookouts.count; slot++) {
        ProwlLookout *lookout = &survey->lookouts.items[slot];
        bool was_stale = lookout->is_stale;
        lookout->is_stale = false;
        if (lookout->eye.area.right == 0 || !(survey->disturbed & prowl_team_bit(lookout->team))) continue;
        ProwlTeamSurvey *team = survey->teams[lookout->team];
        if (was_stale || is_affected(survey, lookout->eye.area, &team->disturbed)) {
            survey->kernels->stamp(extent, &lookout->window, team->own);
        }
    }
}

static void add_tile_bits(uint64_t *restrict to, const uint64_t *restrict from) {
    for (int row = 0; row < PROWL_TILE; row++) to[row] |= from[row];
}

// Brings a team's layers up to date with the teams that it sees by.
static void compose(ProwlSurvey *survey, int number, bool everywhere) {
    const ProwlExtent *extent = &survey->terrain->extent;
    ProwlTeamSurvey *team = survey->teams[number];
    ProwlLayers layers = team->layers;
    prowl_add_tiles(extent, &team->news, &team->lagging);
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &team->lagging, tile)) >= 0;) {
        ptrdiff_t word = prowl_tile_word(extent, tile);
        memcpy(layers.previous + word, layers.visible + word, TILE_BYTES);
    }
    if (everywhere) prowl_add_all_tiles(extent, &team->lagging);
    for (ProwlTeams left = team->sources & survey->disturbed; left; left &= left - 1) {
        prowl_add_tiles(extent, &team->lagging, &survey->teams[prowl_first_bit(left)]->disturbed);
    }
    prowl_add_tiles(extent, &team->news, &team->lagging);
    ProwlTiles tiles = team->lagging;
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &tiles, tile)) >= 0;) {
        ptrdiff_t word = prowl_tile_word(extent, tile);
        memcpy(layers.visible + word, team->own + word, TILE_BYTES);
        for (ProwlTeams left = team->sources & ~prowl_team_bit(number); left; left &= left - 1) {
            add_tile_bits(layers.visible + word, survey->teams[prowl_first_bit(left)]->own + word);
        }
        add_tile_bits(layers.explored + word, layers.visible + word);
    }
}

static void compose_teams(ProwlSurvey *survey, ProwlTeams renewed) {
    ProwlTeams lagging = 0;
    for (ProwlTeams left = survey->started; left; left &= left - 1) {
        int team = prowl_first_bit(left);
        ProwlTeams bit = prowl_team_bit(team);
        if ((renewed & bit) || (survey->teams[team]->sources & survey->disturbed)) lagging |= bit;
        if ((lagging | survey->lagging) & bit) compose(survey, team, renewed & bit);
    }
    survey->news |= lagging | survey->lagging;
    survey->lagging = lagging;
    for (; survey->disturbed; survey->disturbed &= survey->disturbed - 1) {
        survey->teams[prowl_first_bit(survey->disturbed)]->disturbed = (ProwlTiles){0};
    }
}

typedef struct {
    const ProwlExtent *extent;
    const uint64_t *visible;
} TeamView;

static uint64_t view_of_team(const void *context, int32_t x, int32_t y, uint64_t wanted) {
    const TeamView *view = context;
    return prowl_bits_from(view->extent, view->visible, x, y) & wanted;
}

static void answer_probe(const ProwlSurvey *survey, ProwlProbe *probe) {
    const ProwlExtent *extent = &survey->terrain->extent;
    ProwlPatch everywhere = {0, 0, extent->width, extent->height};
    for (ProwlTeams left = survey->started & ~prowl_team_bit(probe->report.team); left; left &= left - 1) {
        TeamView view = {extent, survey->teams[prowl_first_bit(left)]->layers.visible};
        if (prowl_figure_shows(survey->terrain, &probe->figure, everywhere, view_of_team, &view)) {
            probe->report.seen_by |= prowl_team_bit(prowl_first_bit(left));
        }
    }
}

static void run_round(ProwlSurvey *survey, const ProwlRound *from, const ProwlRound *to) {
    ProwlTeams renewed = 0;
    for (int32_t i = from->shares; i < to->shares; i++) {
        ProwlShareChange change = survey->batch.shares.items[i];
        survey->teams[change.team]->sources = change.sources;
        renewed |= prowl_team_bit(change.team);
    }
    survey->started |= renewed;
    survey->stale.count = 0;
    move_eyes(survey, from, to);
    change_terrain(survey, from, to);
    prowl_pool_run(survey->pool, survey->stale.count, EYES_IN_A_BATCH, fill_windows, survey);
    if (survey->stale.count > 0) stamp_windows(survey);
    compose_teams(survey, renewed);
    for (int32_t i = from->probes; i < to->probes; i++) answer_probe(survey, &survey->batch.probes.items[i]);
}

void prowl_survey_run(void *survey) {
    const ProwlBatch *batch = &((ProwlSurvey *)survey)->batch;
    ProwlRound start = {0};
    for (int32_t i = 0; i < batch->rounds.count; i++) {
        run_round(survey, i > 0 ? &batch->rounds.items[i - 1] : &start, &batch->rounds.items[i]);
    }
}

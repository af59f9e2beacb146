// The state of a perception, for the files of this folder.
//
// Invariants, which prowl_perception_is_valid checks:
// - A body's sightings and its records are in rising order of subject, and no body is its own subject.
// - A record is `visible` exactly when the body has a sighting of that subject.
// - A team's `contact_of` and its `contacts` name each other, and `sure_count` counts the sure ones.
// - A body's `shown_to` and `known_to` have a team exactly when its contact is `visible`, and when it is sure.
// News of a body that was removed or is no longer hostile lingers until the next update, so readers check for that.
//
// In a large world an update waits mostly for memory. So only the look visits every ProwlObserver, the other passes
// read small arrays, and nothing is written of a record or a contact while its subject stays in sight.
#ifndef PROWL_SENSE_PERCEPTION_PERCEPTION_H
#define PROWL_SENSE_PERCEPTION_PERCEPTION_H

#include "base/fetch.h"
#include "base/neighbours.h"
#include "prowl/perception.h"

#include <string.h>

typedef struct {
    int32_t subject;
    float exposure; // as last measured
    bool is_sure;   // awareness is full, so the record need not be touched while this lasts
    // Of the viewer, in a look's scratch.
    uint8_t team;
    bool shares, has_looked;
} ProwlSighting;

typedef PROWL_ARRAY(ProwlSighting) ProwlSightings;

// What one body knows of another. While that is in sight, its trace is the other's present state, not this one.
typedef struct {
    int32_t subject;
    ProwlStage stage;
    bool visible;
    double level, level_at; // out of sight, it fades from that time
    double shunned_until;   // 0 if it is not shunned
    ProwlTrace trace;
} ProwlAwarenessRecord;

enum { PROWL_FEW_SIGHTINGS = 4, PROWL_MOST_NEARBY = 24 };

// What the look reads comes first.
typedef struct {
    ProwlPerceiver settings;
    ProwlVector cone_edge; // the cosine and the sine of half the cone
    double looked_at;
    int32_t located; // a hint for prowl_scene_locate_eye; it is not saved
    // What this update's look found, the team's friends included if an audience wants them, in a thread's scratch.
    int32_t first_in_view, in_view_count;
    uint8_t thread;
    bool is_removed, is_far;
    bool has_shunned; // false only if it shuns nobody
    int32_t sighting_count;
    ProwlSighting few_sightings[PROWL_FEW_SIGHTINGS]; // any more are all in `many_sightings`
    // In order, those of interest that may come into range while the index lasts, unless there are too many.
    uint32_t listed_for; // the `index_number`
    int32_t nearby_count, nearby[PROWL_MOST_NEARBY];

    ProwlSightings many_sightings;
    PROWL_ARRAY(ProwlAwarenessRecord) records;
    int32_t lead, claim;
    ProwlHeardNoise noise;
} ProwlObserver;

typedef struct {
    ProwlPoint position;
    ProwlVector facing;
} ProwlStance;

// What may wake a body, besides its sightings.
typedef struct {
    double review_at;     // when a record that is out of sight may next change its stage or be forgotten
    double interest;      // the range within which it wants to be woken for news; negative for none
    double attends_until; // or 0
    ProwlAttention attention;
    uint8_t sharing_team; // its team, or PROWL_MAX_PERCEIVING_TEAMS unless it shares
    bool is_woken;
} ProwlWatches;

// Sets of teams.
typedef struct {
    uint64_t seen_by, sure_by;   // what this update has found; empty between updates
    uint64_t shown_to, known_to; // what their contacts say
} ProwlSeenBy;

typedef struct {
    ProwlPoint place;
    int32_t subject;
    bool is_sure;
} ProwlShownContact;

typedef struct {
    uint64_t friends;
    PROWL_ARRAY(ProwlContact) contacts; // in the order they became known
    ProwlIndices contact_of;            // by subject; past its end there are none
    int32_t sure_count, lead;
    PROWL_ARRAY(double) swept; // by landmark; past its end, never

    // Worked out when somebody asks for a target, and good while `is_arranged`.
    bool is_arranged, is_indexed;
    PROWL_ARRAY(ProwlShownContact) shown; // it has room for every contact
    int32_t sure_shown;
    ProwlNeighbours shown_index;
    int32_t
        latest[2]; // unless a sure one is shown, the subjects with the freshest news: of the sure contacts, and of all
} ProwlTeamKnowledge;

typedef struct {
    ProwlIndices found;
    ProwlSightings in_view;
    PROWL_ARRAY(uint64_t) marks; // a bit for each body, all clear between uses
    int64_t pairs;
    bool has_failed;
    char padding[64]; // keeps threads off each other's cache lines
} ProwlLookScratch;

struct ProwlPerception {
    ProwlZone *zone;
    ProwlPerceptionDefinition definition;
    bool is_flat;
    double baked_height; // of the bodies that the zone was baked for, or 0
    double now;
    int64_t updates;

    PROWL_ARRAY(ProwlObserver) bodies;
    int32_t room; // for so many bodies, in each of these
    ProwlSubject *subjects;
    ProwlStance *earlier; // at the update before the last
    ProwlWatches *watches;
    ProwlSeenBy *seen;
    ProwlLookReport *reports;
    uint8_t *team_of;      // PROWL_MAX_PERCEIVING_TEAMS once it is removed
    bool *has_seen_change; // in this update's look

    // Of `subjects`. It is sorted again once one of them may have drifted `most_drift` from where it has them.
    ProwlNeighbours index;
    double drift, most_drift, longest_step_squared;
    uint64_t listed[PROWL_MAX_PERCEIVING_TEAMS]; // the teams that each one's bodies have as `nearby`
    double earlier_time;
    double longest_sight, largest_radius;
    bool is_measured;      // those two and the index's cell are up to date
    uint32_t index_number; // rises whenever the lists of those nearby must be made again
    ProwlTeamKnowledge teams[PROWL_MAX_PERCEIVING_TEAMS];
    bool has_removed, has_new_friends;
    ProwlPoint focus;
    double focus_radius;

    PROWL_ARRAY(ProwlPerceptionEvent) events;
    ProwlIndices woken; // it has room for every body, as `found` of the first scratch has

    PROWL_ARRAY(ProwlPoint) landmarks;
    double spacing, spread_at;
    uint64_t ground_revision; // the zone's, when it was last compared
    bool has_new_ground;      // which has no landmarks yet

    ProwlPool *pool;
    ProwlLookScratch scratch[PROWL_MAX_THREADS];
    ProwlPhase phases[PROWL_PERCEPTION_PHASES];
};

static inline uint64_t prowl_team_bit(int team) { return (uint64_t)1 << team; }

static inline uint64_t prowl_hostile_teams(const ProwlPerception *perception, int team) {
    return ~(perception->teams[team].friends | prowl_team_bit(team));
}

// Whether a team keeps news of a body.
static inline bool prowl_concerns(const ProwlPerception *perception, int team, int32_t subject) {
    int other = perception->team_of[subject];
    return other < PROWL_MAX_PERCEIVING_TEAMS && prowl_hostile_teams(perception, team) & prowl_team_bit(other);
}

// Heights count, so that the floor above is not near.
static inline double prowl_gap_squared(ProwlPoint a, ProwlPoint b) {
    return prowl_distance_squared(prowl_ground(a), prowl_ground(b)) + (a.height - b.height) * (a.height - b.height);
}

static inline const ProwlSighting *prowl_sightings(const ProwlObserver *body) {
    return body->sighting_count > PROWL_FEW_SIGHTINGS ? body->many_sightings.items : body->few_sightings;
}

// False when memory runs out, which it cannot if the body has had so many sightings, or room was made for them.
static inline bool prowl_add_sighting(ProwlObserver *body, ProwlSighting sighting) {
    int32_t at = body->sighting_count;
    if (at >= PROWL_FEW_SIGHTINGS && !prowl_array_reserve(&body->many_sightings, at + 1)) return false;
    if (at == PROWL_FEW_SIGHTINGS) memcpy(body->many_sightings.items, body->few_sightings, sizeof body->few_sightings);
    (at < PROWL_FEW_SIGHTINGS ? body->few_sightings : body->many_sightings.items)[body->sighting_count++] = sighting;
    return true;
}

// It will say again what news it awaits.
static inline void prowl_wake(ProwlPerception *perception, int32_t body) {
    perception->watches[body].interest = -1;
    if (perception->watches[body].is_woken) return;
    PROWL_ASSERT(perception->woken.count < perception->woken.capacity);
    perception->watches[body].is_woken = true;
    perception->woken.items[perception->woken.count++] = body;
}

// Whether something that is done so many times a second falls due in an update. Bodies take turns, by their numbers.
enum { PROWL_TURNS = 16 };

static inline bool prowl_is_due(const ProwlPerception *perception, int32_t body, double times_a_second) {
    double turn = (uint32_t)body % PROWL_TURNS / (double)PROWL_TURNS;
    return (int64_t)(perception->now * times_a_second + turn) >
           (int64_t)(perception->earlier_time * times_a_second + turn);
}

// The point `height` above some ground, as something to be seen.
static inline ProwlSubject prowl_bare_point(ProwlPoint ground, double height) {
    return (ProwlSubject){{{ground.x, ground.y, ground.height + height}}, 0, 1, 1};
}

static inline ProwlTrace prowl_no_trace(void) {
    return (ProwlTrace){{0, 0, 0}, {1, 0}, -INFINITY, -INFINITY, -INFINITY};
}

// Notes that a subject is seen in this update, or was in the one before.
static inline void prowl_trace_sighting(const ProwlPerception *perception, ProwlTrace *trace, int32_t subject) {
    const ProwlBodyState *state = &perception->subjects[subject].state;
    *trace = (ProwlTrace){state->position, state->facing, perception->now, perception->now, trace->reported_at};
}

static inline void prowl_trace_loss(const ProwlPerception *perception, ProwlTrace *trace, int32_t subject) {
    ProwlStance pose = perception->earlier[subject];
    double time = perception->earlier_time;
    *trace = (ProwlTrace){pose.position, pose.facing, time, time, trace->reported_at};
}

static inline bool prowl_has_eyes(const ProwlObserver *body) {
    return body->settings.eyes.radius > 0 && !body->settings.blind && !body->is_removed;
}

// A body is in the cone if any part of it is. It is in range as seen from above if it would be at the same height and
// at its most visible.
enum { PROWL_IN_VIEW_FROM_ABOVE = 1, PROWL_IN_VIEW = 2 };

static inline int prowl_place_in_view(const ProwlObserver *body, const ProwlBodyState *state,
                                      const ProwlSubject *subject) {
    ProwlVector offset = prowl_subtract(prowl_ground(subject->state.position), prowl_ground(state->position));
    double radius = subject->state.radius, along = prowl_dot(offset, state->facing);
    double across = fabs(prowl_cross(offset, state->facing));
    double beyond_edge = across * body->cone_edge.x - along * body->cone_edge.y;
    double squared = prowl_dot(offset, offset), rise = subject->state.position.height - state->position.height;
    int is_behind_eye = along * body->cone_edge.x + across * body->cone_edge.y < 0;
    double full = body->settings.eyes.radius + radius,
           reach = body->settings.eyes.radius * subject->range_share + radius;
    // Without branches, since no processor could predict them.
    int is_in_cone = (beyond_edge <= radius) & !((beyond_edge > 0) & is_behind_eye & (squared > radius * radius));
    return -is_in_cone & ((squared <= full * full) * PROWL_IN_VIEW_FROM_ABOVE |
                          ((subject->range_share > 0) & (squared + rise * rise <= reach * reach)) * PROWL_IN_VIEW);
}

static inline const ProwlOtherSight *prowl_other_sight(const ProwlOtherSight *given) {
    static const ProwlOtherSight NONE = {NULL};
    return given ? given : &NONE;
}

// perception.c
// Empties the lists of events and of the woken.
void prowl_begin_events(ProwlPerception *perception);
bool prowl_perception_is_valid(const ProwlPerception *perception);

// look.c
// Finds what is in view, for those whose turn it is. False when memory runs out.
bool prowl_look(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other);

// vision.c
ProwlSubject prowl_subject_of(const ProwlPerception *perception, int32_t body, const ProwlBodyState *state);
ProwlViewer prowl_viewer_of(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                            int32_t body, const ProwlBodyState *state);
// With `any` it is only 0 or more than 0.
double prowl_exposure_of(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlSubject *subject, bool any);
// How fast awareness of a subject that is wholly in view rises, in units of 1 / notice.
double prowl_notice_rate(const ProwlPerception *perception, int32_t viewer, int32_t seen);
// The share of a subject that a body would see from `state`. With `any` it is only 0 or more than 0.
double prowl_would_see(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                       const ProwlPlacedBody *viewer, const ProwlSubject *subject, bool any);

// awareness.c
// NULL if there is none.
ProwlAwarenessRecord *prowl_find_record(const ProwlObserver *body, int32_t subject);
// Takes in what the look has found. False when memory runs out, here and below.
bool prowl_learn(ProwlPerception *perception, const ProwlOtherSight *other);
// Lowers the stages of those that are out of sight, and drops the forgotten and the friendly.
bool prowl_review_records(ProwlPerception *perception, int32_t number);

// watches.c
bool prowl_check_watches(ProwlPerception *perception);

// news.c
// The subject of prowl_perception_prey, or of prowl_perception_target if it is in sight.
int32_t prowl_nearest_in_sight(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNewsScope scope,
                               bool shuns);
bool prowl_has_news_of_interest(ProwlPerception *perception, int32_t number);

// contacts.c
// While a contact is in sight, only these two bring its trace up to date.
ProwlContact *prowl_find_contact(const ProwlPerception *perception, int team, int32_t subject);
// Finds or adds one; NULL when memory runs out.
ProwlContact *prowl_need_contact(ProwlPerception *perception, int team, int32_t subject);
void prowl_make_sure(ProwlPerception *perception, int team, ProwlContact *contact);
// Drops those whose subject was set to PROWL_NOBODY, and works out afresh what follows from the list.
void prowl_close_up_contacts(ProwlPerception *perception, int team);
// Brings the teams up to date with the subjects' `seen_by`. False when memory runs out.
bool prowl_update_contacts(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other);

#endif

// Perception: who sees and hears whom, how aware of them each is, and what each team knows.
// The caller owns the bodies, and says where they are. Bodies and teams count from 0, and bodies are numbered in the
// order they were added. One thread at a time may call into a perception and its zone.
#ifndef PROWL_PERCEPTION_H
#define PROWL_PERCEPTION_H

#include "prowl/sense.h"
#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROWL_NOBODY = -1, PROWL_MAX_PERCEIVING_TEAMS = 64 };

typedef struct ProwlPerception ProwlPerception;

// The times are positive, and may be INFINITY.
typedef struct {
    double notice;    // the seconds to become alert to a still body, in plain view straight ahead, at the edge of sight
    double calm;      // the seconds for full awareness to fade
    double forget;    // the seconds for which news is kept
    int threads;      // counting the caller
    ProwlFrame frame; // the zone's
} ProwlPerceptionDefinition;

// It holds a reference to its zone. NULL when memory runs out.
PROWL_API ProwlPerception *prowl_perception_create(ProwlZone *zone, const ProwlPerceptionDefinition *definition);
PROWL_API void prowl_perception_destroy(ProwlPerception *perception);
PROWL_API size_t prowl_perception_bytes(const ProwlPerception *perception);

enum { PROWL_PERCEPTION_LOOK, PROWL_PERCEPTION_LEARN, PROWL_PERCEPTION_HEAR, PROWL_PERCEPTION_PHASES };

// Looking counts the pairs that were in range and in the cone, learning the sightings, and hearing the listeners.
PROWL_API const ProwlPhase *prowl_perception_phases(const ProwlPerception *perception);

// Bodies and teams.

typedef struct {
    double radius; // 0 sees nothing; it may be INFINITY
    double angle;  // the whole cone; a full turn or more sees all round
    double height; // above the feet; negative for PROWL_EYE_SHARE_OF_HEIGHT
    bool through_walls;
} ProwlEyes;

typedef struct {
    int team;
    ProwlEyes eyes;
    // Negative for the height that the zone was baked for, if that is from 3 to 12 radii, or else for
    // PROWL_BODY_HEIGHT_IN_RADII; but at least enough to hold the eyes.
    double height;
    double visibility; // multiplies how fast it is noticed. Below 1, its square root shortens others' sight of it
    bool blind;
    bool ignored; // it is not seen or heard
    bool shares;  // it tells its team what it senses, and knows what the team knows
} ProwlPerceiver;

typedef struct {
    ProwlPoint position;
    ProwlVector facing; // a unit vector
    double speed, radius;
} ProwlBodyState;

// A status is PROWL_OK or PROWL_OUT_OF_MEMORY, unless it says otherwise.
PROWL_API ProwlStatus prowl_perception_add(ProwlPerception *perception, const ProwlPerceiver *settings);
// Removed bodies count, until they are compacted.
PROWL_API int32_t prowl_perception_count(const ProwlPerception *perception);
PROWL_API const ProwlPerceiver *prowl_perception_settings(const ProwlPerception *perception, int32_t body);
PROWL_API void prowl_perception_set(ProwlPerception *perception, int32_t body, const ProwlPerceiver *settings);
// The heights of a body of that radius and of its eyes, with the defaults worked out.
PROWL_API double prowl_perception_height(const ProwlPerception *perception, int32_t body, double radius);
PROWL_API double prowl_perception_eye_height(const ProwlPerception *perception, int32_t body, double radius);

// A removed body keeps its number until prowl_perception_compact closes the gaps.
PROWL_API void prowl_perception_remove(ProwlPerception *perception, int32_t body);
PROWL_API void prowl_perception_compact(ProwlPerception *perception);

// Different teams start hostile. It holds both ways.
PROWL_API void prowl_perception_set_hostile(ProwlPerception *perception, int team, int other, bool on);
PROWL_API bool prowl_perception_is_hostile(const ProwlPerception *perception, int team, int other);

// Sight.

// What something else, such as a fog, adds to the zone's own sight. Any of it may be NULL.
// Several threads may call `passes` and `opens` at once.
typedef struct {
    ProwlSightTest *passes;                                     // false blocks a line that the zone leaves open
    ProwlSightTest *opens;                                      // true opens a line that the zone blocks
    bool (*watches)(void *context, int team, ProwlPoint point); // whether a team has another eye on a point
    void *context;
    const uint64_t *audiences; // for each team, a bit for each other team that sees what it sees
    const uint64_t *shown_to;  // for each body, a bit for each team that sees it by other means
    bool wants_reports;        // it needs `audiences`
} ProwlOtherSight;

// An update is these three in turn, with no other change between. `other` may be NULL, and only the last reads its
// `shown_to` and `watches`. The first is called for every body, and gives whether its radius has changed.
PROWL_API bool prowl_perception_move(ProwlPerception *perception, int32_t body, const ProwlBodyState *state);
// Moves the clock on, and has everybody look. After PROWL_OUT_OF_MEMORY some bodies have not.
PROWL_API ProwlStatus prowl_perception_look(ProwlPerception *perception, const ProwlOtherSight *other, double seconds);
// Brings the teams up to date.
PROWL_API ProwlStatus prowl_perception_conclude(ProwlPerception *perception, const ProwlOtherSight *other);

// What the last look found of a body, if it `wants_reports`.
typedef struct {
    uint64_t seen_by; // the teams of the bodies that saw it, which it does itself if it looks
    // It looked for every body of another team, or of interest to an audience, that lay in its cone as seen from above.
    bool has_missed_none;
} ProwlLookReport;

// A body as it was last moved.
typedef struct {
    ProwlBodyState state;
    double height, visibility;
    double range_share; // of a viewer's sight, within which it can be seen; 0 if it is ignored
} ProwlSubject;

// One for each body.
PROWL_API const ProwlSubject *prowl_perception_subjects(const ProwlPerception *perception);
PROWL_API const ProwlLookReport *prowl_perception_reports(const ProwlPerception *perception);

// Bodies further than `radius` from the focus look at every fourth update only. It starts with a radius of INFINITY.
PROWL_API void prowl_perception_set_focus(ProwlPerception *perception, ProwlPoint focus, double radius);
// As of the last update.
PROWL_API bool prowl_perception_is_far(const ProwlPerception *perception, int32_t body);

// A body as it stands now, which may be between updates.
typedef struct {
    int32_t body;
    ProwlBodyState state;
} ProwlPlacedBody;

// The share of `subject` that `viewer` sees, whatever their teams. A subject of PROWL_NOBODY is a bare point.
PROWL_API ProwlStatus prowl_perception_exposure(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                                const ProwlPlacedBody *subject, const ProwlOtherSight *other,
                                                double *exposure);

// Hearing.

typedef struct {
    ProwlPoint point;
    ProwlPoint place; // where listeners will take it to be, such as the ground beneath it
    double range;
    int32_t source; // or PROWL_NOBODY. Its friends pay no heed
} ProwlNoise;

typedef struct {
    int64_t count; // of all that the body has heard
    double time;
    ProwlPoint place, from; // `from` is where it seemed to come from
    double loudness;
    bool is_muffled;
    int32_t source;
} ProwlHeardNoise;

// Offers a noise to the bodies that may be in range.
PROWL_API ProwlStatus prowl_perception_noise(ProwlPerception *perception, const ProwlNoise *noise,
                                             const ProwlPlacedBody *listeners, int32_t count);
// The last noise; NULL once it is forgotten.
PROWL_API const ProwlHeardNoise *prowl_perception_heard(const ProwlPerception *perception, int32_t body);

// Awareness.

typedef enum { PROWL_UNAWARE, PROWL_SUSPICIOUS, PROWL_SEARCHING, PROWL_ALERT } ProwlStage;

typedef struct {
    int32_t subject; // PROWL_NOBODY for noises without a source
    ProwlStage stage;
    double level; // from 0 to 1
} ProwlAwareness;

PROWL_API ProwlAwareness prowl_perception_awareness(const ProwlPerception *perception, int32_t body, int32_t subject);
// The highest stage, and then the highest level.
PROWL_API ProwlAwareness prowl_perception_top_awareness(const ProwlPerception *perception, int32_t body);

// Word of where a hostile is. It gives a lead, and raises awareness to `stage`.
typedef struct {
    int32_t subject;
    ProwlPoint point;
    double age;
    ProwlStage stage;
} ProwlReport;

PROWL_API ProwlStatus prowl_perception_inform(ProwlPerception *perception, int32_t body, const ProwlReport *report);
// Informs every body of a team, and makes the team sure.
PROWL_API ProwlStatus prowl_perception_alert(ProwlPerception *perception, int team, const ProwlReport *report);
// Everybody forgets a body.
PROWL_API void prowl_perception_erase(ProwlPerception *perception, int32_t subject);

typedef enum { PROWL_SPOTTED, PROWL_LOST, PROWL_HEARD, PROWL_STAGE_CHANGED } ProwlPerceptionEventKind;

typedef struct {
    ProwlPerceptionEventKind kind;
    int32_t body, subject;
    ProwlStage stage, previous;
} ProwlPerceptionEvent;

// What came of the last update, noise, report or alert. Both lists last until the next.
PROWL_API const ProwlPerceptionEvent *prowl_perception_events(const ProwlPerception *perception, int32_t *count);
// The bodies that have something new to think about.
PROWL_API const int32_t *prowl_perception_woken(const ProwlPerception *perception, int32_t *count);

// News: what is known of a hostile. Nothing here gives the true position of one that is out of sight.

// A team is sure of a contact once a member has been alert to it, or the team was alerted or shown it.
typedef enum { PROWL_OWN_NEWS, PROWL_SURE_NEWS, PROWL_ANY_NEWS } ProwlNewsScope;

typedef struct {
    ProwlPoint point;
    ProwlVector facing;        // when it was last seen
    double sensed_at, seen_at; // -INFINITY for never
    double reported_at;
} ProwlTrace;

typedef struct {
    int32_t subject;
    ProwlTrace trace;
    bool visible;
    bool was_shunned; // and that time has run out
} ProwlNews;

// Each gives false if there is none. A body's own news always counts; the scope says which of its team's does too.
PROWL_API bool prowl_perception_news(const ProwlPerception *perception, int32_t body, int32_t subject,
                                     ProwlNewsScope scope, ProwlNews *news);
// The nearest that it sees, or else the nearest that its team sees, or else the one with the freshest news.
PROWL_API bool prowl_perception_target(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNewsScope scope,
                                       ProwlNews *news);
// The same among those that are in sight, of which the team is sure, and that it does not shun.
PROWL_API bool prowl_perception_prey(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNews *news);
// Lists all of its news. Start `cursor` at 0.
PROWL_API bool prowl_perception_next_news(const ProwlPerception *perception, int32_t body, ProwlNewsScope scope,
                                          int32_t *cursor, ProwlNews *news);
// The hostile that the body, or its team, last lost sight of or had word of; or PROWL_NOBODY.
PROWL_API int32_t prowl_perception_lead(const ProwlPerception *perception, int32_t body, bool of_team);
// Wakes the body, within a quarter of a second, once there is news within `range`, of its own or that its team is sure
// of. Until then the longest range that was asked for holds.
PROWL_API void prowl_perception_await_news(ProwlPerception *perception, int32_t body, double range);

// Passes over a subject as prey for some seconds; 0 ends that.
PROWL_API ProwlStatus prowl_perception_shun(ProwlPerception *perception, int32_t body, int32_t subject, double seconds);

typedef struct {
    int32_t subject;
    double nearest, furthest; // seen from above, or half the difference in height if that is more
} ProwlAttention;

// For a little over a second, sightings wake the body only if the subject goes out of sight, leaves those distances,
// or is no longer its prey. With a `nearest` of 0, so does not facing it.
PROWL_API void prowl_perception_attend(ProwlPerception *perception, int32_t body, const ProwlAttention *attention);

// A team's record of one hostile.
typedef struct {
    int32_t subject;
    ProwlTrace trace;
    ProwlPoint seen; // where it was last seen
    double shown_at; // when it came into sight
    double empty_at; // when that place was seen empty, or INFINITY
    bool visible, is_sure;
} ProwlContact;

// NULL if the team has none.
PROWL_API const ProwlContact *prowl_perception_contact(const ProwlPerception *perception, int team, int32_t subject);

// Landmarks: points spread over every floor, by which a team keeps track of where it has looked.

enum { PROWL_MAX_LANDMARKS = 8192, PROWL_SHORTLIST_SIZE = 8 };

// Spreads them, about `spacing` apart or more, if there are none or there is new ground.
PROWL_API ProwlStatus prowl_perception_spread_landmarks(ProwlPerception *perception, double spacing);
PROWL_API const ProwlPoint *prowl_perception_landmarks(const ProwlPerception *perception, int32_t *count);
// Notes those at which the viewer would see somebody of its own size who crouched.
PROWL_API ProwlStatus prowl_perception_sweep(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                             const ProwlOtherSight *other);
PROWL_API ProwlStatus prowl_perception_mark_swept(ProwlPerception *perception, int team, int32_t landmark);
// -INFINITY for never.
PROWL_API double prowl_perception_swept_at(const ProwlPerception *perception, int team, int32_t landmark);
// A body claims the landmark that it is heading for, or PROWL_NOBODY, so that its team-mates go elsewhere.
PROWL_API void prowl_perception_claim(ProwlPerception *perception, int32_t body, int32_t landmark);
PROWL_API int32_t prowl_perception_claimed(const ProwlPerception *perception, int32_t body);

typedef struct {
    double range;     // how far the body sees
    bool unseen_only; // or else a landmark is worth the square of the time since it was swept
    uint64_t seed;    // chance counts a little, so that no two sweeps are alike
    bool (*can_reach)(void *context, ProwlPoint landmark);
    void *context;
} ProwlSweepQuery;

// A landmark's worth is its weight, divided by the length of the walk plus half the range.
typedef struct {
    int32_t landmark;
    double weight, best_worth; // `best_worth` is for a straight walk
} ProwlSweepChoice;

// Writes up to PROWL_SHORTLIST_SIZE of them, the best first, and gives how many.
PROWL_API int prowl_perception_shortlist(ProwlPerception *perception, const ProwlPlacedBody *asker,
                                         const ProwlSweepQuery *query, ProwlSweepChoice *choices);

// Saving. The state is a row of little-endian doubles, which belongs inside a save that has a version and a checksum.

PROWL_API ProwlStatus prowl_perception_encode(ProwlPerception *perception, ProwlBytes *bytes);
// Fills a new perception, and compacts it. After PROWL_BAD_DATA or PROWL_OUT_OF_MEMORY it can only be destroyed.
PROWL_API ProwlStatus prowl_perception_decode(ProwlPerception *perception, const void *bytes, size_t size);
// Call it once the zone has been restored as well, so that its ground does not count as new.
PROWL_API void prowl_perception_accept_ground(ProwlPerception *perception);

#ifdef __cplusplus
}
#endif
#endif

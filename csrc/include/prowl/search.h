// Finding paths in a zone. A zone speeds itself up as it is searched, and no result depends on how far that has got.
#ifndef PROWL_SEARCH_H
#define PROWL_SEARCH_H

#include "prowl/path.h"
#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PROWL_METHOD_SHORTEST, PROWL_METHOD_FUNNEL } ProwlMethod;

typedef struct {
    ProwlMethod method;
    double snap;             // how far off the mesh an end may lie; negative for the zone's default
    double clearance;        // distance kept from the mesh's edge
    const ProwlCosts *costs; // may be NULL
    bool partial;            // go as near as possible to a goal that cannot be reached
    bool turns_only;         // leave out the points where only the slope changes
    // Go without its keys unless one of their doors could matter, which spares keeping a view for them. The way is the
    // same to within rounding. Batches and const zones ignore it.
    bool spares_keys;
    // If it is positive, ground of several costs is weighed only where that takes about so many units of work at most.
    // Elsewhere the way is the shortest. Such a search counts toward prowl_zone_work.
    int32_t most_work;
} ProwlPathOptions;

PROWL_API ProwlPathOptions prowl_path_defaults(void);

// PROWL_OK, PROWL_START_OFF_MESH, PROWL_GOAL_OFF_MESH, PROWL_UNREACHABLE or PROWL_OUT_OF_MEMORY.
// `path` is changed only on success.
PROWL_API ProwlStatus prowl_zone_find_path(ProwlZone *zone, ProwlPoint from, ProwlPoint to,
                                           const ProwlPathOptions *options, ProwlPath *path);
// The status that prowl_zone_find_path would give without `partial`, found without a search for the path.
PROWL_API ProwlStatus prowl_zone_reach(ProwlZone *zone, ProwlPoint from, ProwlPoint to,
                                       const ProwlPathOptions *options);

typedef struct {
    ProwlPoint from, to;
    ProwlStatus status;
    ProwlPath path;
} ProwlPathRequest;

// Sets each request's status and path as prowl_zone_find_path would. PROWL_OK or PROWL_OUT_OF_MEMORY.
PROWL_API ProwlStatus prowl_zone_find_paths(ProwlZone *zone, ProwlPathRequest *requests, int32_t count,
                                            const ProwlPathOptions *options, int threads);

// Readies a zone for its queries' steps with the `clearance` of these options, and their searches with its `costs` too.
// Call it again after any change to the zone, and now and then so that the zone can speed itself up. The zone keeps the
// last 48 kinds of body ready; but of those that differ only in their keys, it may keep as few as four.
// PROWL_OK or PROWL_OUT_OF_MEMORY.
PROWL_API ProwlStatus prowl_zone_ready(ProwlZone *zone, const ProwlPathOptions *options);
// As prowl_zone_find_path and prowl_zone_reach; or PROWL_BAD_ARGUMENT if the zone is not ready for these options.
PROWL_API ProwlStatus prowl_query_find_path(ProwlQuery *query, ProwlPoint from, ProwlPoint to,
                                            const ProwlPathOptions *options, ProwlPath *path);
PROWL_API ProwlStatus prowl_query_reach(ProwlQuery *query, ProwlPoint from, ProwlPoint to,
                                        const ProwlPathOptions *options);

// Lets the zone speed itself up on another thread, rather than in slices after its searches. A zone that is searched
// from several threads does so by itself.
PROWL_API void prowl_zone_lend_thread(ProwlZone *zone);

// Searches, counted in calls; and the slices in which the zone speeds itself up, counted in units of work.
enum { PROWL_SEARCH_PHASE, PROWL_INDEXING_PHASE, PROWL_SEARCH_PHASES };
PROWL_API void prowl_zone_search_phases(const ProwlZone *zone, ProwlPhase phases[PROWL_SEARCH_PHASES]);

// A search that is spread over frames. It keeps its zone alive, and begins again if the zone changes. What it is
// charged does not depend on what the zone has cached or indexed, or on how the budget is sliced; only the cutting of
// ground for a new clearance is charged to whoever needs it first.
typedef struct ProwlSearchJob ProwlSearchJob;

// NULL when memory runs out.
PROWL_API ProwlSearchJob *prowl_search_job_create(ProwlZone *zone, ProwlPoint from, ProwlPoint to,
                                                  const ProwlPathOptions *options);
PROWL_API void prowl_search_job_destroy(ProwlSearchJob *job);
// Makes the job a new search, and keeps its memory.
PROWL_API void prowl_search_job_restart(ProwlSearchJob *job, ProwlPoint from, ProwlPoint to,
                                        const ProwlPathOptions *options);
// Works until it ends or `budget` is used up, and subtracts what it used. A unit is about one corner or polygon looked
// at. True once it has ended, for good or ill.
PROWL_API bool prowl_search_job_spend(ProwlSearchJob *job, int64_t *budget);
// The same, for a caller that does not share a budget among jobs.
PROWL_API bool prowl_search_job_step(ProwlSearchJob *job, int64_t budget);
// From 0 to 1, which it is only once the job has ended.
PROWL_API double prowl_search_job_progress(const ProwlSearchJob *job);
// Once it has ended: what prowl_zone_find_path gives. The path belongs to the job.
PROWL_API ProwlStatus prowl_search_job_result(const ProwlSearchJob *job, const ProwlPath **path);
PROWL_API size_t prowl_search_job_bytes(const ProwlSearchJob *job);

// Builds now what the zone would build as it is used, for the paths with the `clearance` and `costs` of `options`.
// With `background` the work is done on another thread, and again whenever the zone has changed.
// PROWL_OK or PROWL_OUT_OF_MEMORY, here and below.
PROWL_API ProwlStatus prowl_zone_prepare(ProwlZone *zone, const ProwlPathOptions *options, bool background);
// Waits until the background's indexes fit the zone as it stands.
PROWL_API ProwlStatus prowl_zone_sync(ProwlZone *zone);
// Sets `prepared` to whether an index fits the zone as it stands, and `progress`, from 0 to 1, to how near one is.
PROWL_API ProwlStatus prowl_zone_preparedness(ProwlZone *zone, const ProwlPathOptions *options, bool *prepared,
                                              double *progress);

// Preparing, spread over frames. It keeps its zone alive.
typedef struct ProwlPrepareJob ProwlPrepareJob;

// NULL when memory runs out.
PROWL_API ProwlPrepareJob *prowl_prepare_job_create(ProwlZone *zone, const ProwlPathOptions *options);
PROWL_API void prowl_prepare_job_destroy(ProwlPrepareJob *job);
PROWL_API bool prowl_prepare_job_step(ProwlPrepareJob *job, int64_t budget);
PROWL_API double prowl_prepare_job_progress(const ProwlPrepareJob *job);
PROWL_API ProwlStatus prowl_prepare_job_result(const ProwlPrepareJob *job);

// The way from everywhere to the nearest of some goals. It keeps its zone alive, and follows its changes.
typedef struct ProwlField ProwlField;

// Where the way leads from a point.
typedef struct {
    double distance;       // the cost of the whole way
    ProwlVector direction; // a unit vector; zero at a goal
    ProwlHandle link;      // the link that the way leads straight to, or a zeroed handle
} ProwlBearing;

// Goals that are off the mesh are left out; PROWL_GOAL_OFF_MESH if all are. `method` and `partial` do not count.
PROWL_API ProwlStatus prowl_field_create(ProwlZone *zone, const ProwlPoint *goals, int32_t count,
                                         const ProwlPathOptions *options, ProwlField **field);
PROWL_API void prowl_field_destroy(ProwlField *field);
// PROWL_OK, PROWL_OFF_MESH, PROWL_UNREACHABLE or PROWL_OUT_OF_MEMORY.
PROWL_API ProwlStatus prowl_field_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing);
// The same, but it only reads the zone. A field is its own query object, so threads may each ask a field at once,
// beside other queries. PROWL_BAD_ARGUMENT if the zone is not ready for the field's options.
PROWL_API ProwlStatus prowl_field_shared_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing);
PROWL_API size_t prowl_field_bytes(const ProwlField *field);

// The index of the zone without its obstacles, for saving. It is built first if need be.
PROWL_API ProwlStatus prowl_zone_encode_index(ProwlZone *zone, ProwlBytes *bytes);
// PROWL_BAD_DATA if the bytes are damaged or were made for another mesh; the zone then works as before.
PROWL_API ProwlStatus prowl_zone_restore_index(ProwlZone *zone, const void *bytes, size_t size, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif

---@meta
-- Finding paths in a zone. Wherever a point is taken, loose numbers serve too.

---A multiplier for each area or kind of link, or false to forbid it.
---@alias prowl.Costs table<string, number|false>

---@class prowl.IndexOptions
---@field clearance? number the distance kept from the mesh's edge
---@field costs? prowl.Costs
---@field keys? string|string[] the keys that the body holds, for doors
---@field doors? boolean false for a body that opens no doors

---@class prowl.PrepareOptions: prowl.IndexOptions
---@field background? boolean build on another thread, and again after each change

---@class prowl.FieldOptions: prowl.IndexOptions
---@field snap? number how far off the mesh a point may lie

---@class prowl.PathOptions: prowl.FieldOptions
---@field method? "shortest"|"funnel"
---@field partial? boolean go as near as possible
---@field into? prowl.Path a Path to reuse

---@class prowl.BatchOptions: prowl.FieldOptions
---@field method? "shortest"|"funnel"
---@field partial? boolean
---@field threads? integer
---@field into? (prowl.Path|string)[] an earlier result to reuse

---@alias prowl.NoPath "start_off_mesh"|"goal_off_mesh"|"unreachable"

---@class prowl.Zone
local Zone = {}

---@param from prowl.Point|number
---@param ... prowl.Point|number|prowl.PathOptions the goal, then the options
---@return prowl.Path?, prowl.NoPath?
function Zone:find_path(from, ...) end

---Whether there is any path. It makes no search.
---@param from prowl.Point|number
---@param ... prowl.Point|number|prowl.PathOptions the goal, then the options
---@return boolean
function Zone:reachable(from, ...) end

---@param trips { from: prowl.Point, to: prowl.Point }[]
---@param options? prowl.BatchOptions
---@return (prowl.Path|prowl.NoPath)[]
function Zone:find_paths(trips, options) end

---@param from prowl.Point|number
---@param ... prowl.Point|number|prowl.PathOptions the goal, then the options
---@return prowl.Search
function Zone:start_search(from, ...) end

---Builds now the index that the zone would build as it is searched.
---@param options? prowl.PrepareOptions
---@return prowl.Zone
function Zone:prepare(options) end

---@param options? prowl.IndexOptions
---@return prowl.Preparation
function Zone:start_prepare(options) end

---Waits for the background's work.
---@return prowl.Zone
function Zone:sync() end

---Whether an index fits the zone as it stands, and how far its building has come.
---@param options? prowl.IndexOptions
---@return boolean, number progress
function Zone:is_prepared(options) end

---@param goals prowl.Point[]|prowl.Point
---@param options? prowl.FieldOptions
---@return prowl.Field?, "goal_off_mesh"?
function Zone:field(goals, options) end

---@class prowl.Search: userdata
local Search = {}

---@param budget number about how many corners to look at
---@return boolean finished
function Search:step(budget) end

---@return number share from 0 to 1
function Search:progress() end

---Finishes the search if need be.
---@return prowl.Path?, prowl.NoPath?
function Search:result() end

---@class prowl.Preparation: userdata
local Preparation = {}

---@param budget number how many corners to look at
---@return boolean finished
function Preparation:step(budget) end

---@return number share from 0 to 1
function Preparation:progress() end

---Finishes the work if need be.
---@return prowl.Zone
function Preparation:result() end

---@class prowl.Field: userdata
local Field = {}

---The cost of the way to the nearest goal.
---@param point prowl.Point|number
---@param ... number
---@return number?, ("off_mesh"|"unreachable")?
function Field:distance(point, ...) end

---A unit vector along the ground, or zero at a goal; or nil and the reason.
---@param point prowl.Point|number
---@param ... number
---@return number? x, number|string y, number z z only in 3D
function Field:direction(point, ...) end

---The link that the way leads straight to, if any.
---@param point prowl.Point|number
---@param ... number
---@return userdata?, ("off_mesh"|"unreachable")?
function Field:link(point, ...) end

---@meta
-- A zone's queries. Wherever a point is taken, loose numbers serve too.
-- A point comes back as two numbers from a 2D zone and three from a 3D one, so what follows it shifts by one.

---@class prowl.Mesh: prowl.LoadOptions
---@field vertices prowl.Point[]
---@field faces integer[][] each a list of vertices, counted from 1

---@class prowl.Repairs
---@field welded integer
---@field t_junctions integer
---@field flipped integer
---@field concave integer
---@field duplicate integer
---@field empty integer
---@field vertical integer
---@field branching integer

---@class prowl.ZoneInfo
---@field dimensions 2|3
---@field up? "y"|"z" in 3D
---@field plane? "xy"|"xz" in 2D
---@field vertices integer
---@field polygons integer
---@field groups integer
---@field area number seen from above
---@field min number[]
---@field max number[]
---@field inset? number nil where it is unknown
---@field bytes integer
---@field repairs prowl.Repairs

---@class prowl.RandomOptions
---@field near? prowl.Point the point must be in the same group as this one
---@field radius? number about `near`, seen from above
---@field group? integer
---@field seed? integer the same seed gives the same point

---@class prowl.core.zone
local zone = {}

---@param mesh prowl.Mesh
---@return prowl.Zone? zone
---@return string? message
function zone.new(mesh) end

---A navigation mesh.
---@class prowl.Zone: userdata
local Zone = {}

---@return prowl.ZoneInfo
function Zone:info() end

---The work done so far, in the phases "obstacles", "clearance", "ground", "search" and "indexing".
---@return table<string, { count: integer, seconds: number }>
function Zone:stats() end

---The nearest point of the mesh, or nil and "off_mesh".
---@param point prowl.Point|number
---@param ... number|nil the point's other coordinates, then the greatest distance
---@return any x, any y, any z
function Zone:nearest(point, ...) end

---@param point prowl.Point|number
---@param ... number
---@return boolean
function Zone:contains(point, ...) end

---The number of the connected piece at a point.
---@param point prowl.Point|number
---@param ... number
---@return integer? group
---@return "off_mesh"? reason
function Zone:group(point, ...) end

---@param point prowl.Point|number
---@param ... number
---@return integer? polygon
---@return "off_mesh"? reason
function Zone:polygon(point, ...) end

---Whether a straight walk leads to that point, on that floor.
---@param from prowl.Point|number
---@param ... prowl.Point|number
---@return boolean
function Zone:can_walk(from, ...) end

---The point and then the normal of the first wall on the way, or nil and "clear" or "start_off_mesh".
---@param from prowl.Point|number
---@param ... prowl.Point|number
---@return any ...
function Zone:raycast(from, ...) end

---The distance to the nearest wall and then the point on it, or nil and "off_mesh".
---@param point prowl.Point|number
---@param ... number
---@return any distance, any x, any y, any z
function Zone:wall_distance(point, ...) end

---A point, uniform by area, or nil and "off_mesh".
---@param options? prowl.RandomOptions
---@return any x, any y, any z
function Zone:random_point(options) end

---Steps toward a point, sliding along walls. Gives the point, its polygon and whether a wall was hit; or nil and
---"start_off_mesh".
---@param from prowl.Point|number
---@param ... prowl.Point|number|nil where to, then the last polygon, then the clearance
---@return any ...
function Zone:clamp_step(from, ...) end

---Keeps many bodies on the ground, with one call a frame.
---@return prowl.Stepper
function Zone:stepper() end

---@class prowl.Stepper: userdata
local Stepper = {}

---Steps each body from where the last call left it toward where the list has it, and corrects the list.
---@param positions number[] two or three coordinates for each body
---@param clearance? number
---@return prowl.Stepper
function Stepper:clamp(positions, clearance) end

---Lets a body start afresh from where the next list has it.
---@param body integer
---@return prowl.Stepper
function Stepper:forget(body) end

---A body's polygon, and whether its last step hit a wall; or nil and "off_mesh".
---@param body integer
---@return integer?, boolean|"off_mesh"
function Stepper:polygon(body) end

---The three corners of every polygon, in one flat list.
---@param list? number[] a table to fill
---@return number[]
function Zone:triangles(list) end

---The two ends of every wall, in one flat list.
---@param list? number[] a table to fill
---@return number[]
function Zone:walls(list) end

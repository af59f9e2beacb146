---@meta
-- A zone's queries and changes. Wherever a point is taken, loose numbers serve too.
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

---@class prowl.ObstacleOptions
---@field id? prowl.Id
---@field enabled? boolean
---@field position? prowl.Point of its centre
---@field angle? number
---@field see_through? boolean

---@class prowl.LinkOptions
---@field from prowl.Point
---@field to prowl.Point
---@field cost? number by default its length
---@field both_ways? boolean
---@field kind? string
---@field enabled? boolean
---@field id? prowl.Id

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

---The three corners of every polygon, in one flat list.
---@param list? number[] a table to fill
---@return number[]
function Zone:triangles(list) end

---The two ends of every wall, in one flat list.
---@param list? number[] a table to fill
---@return number[]
function Zone:walls(list) end

---@param shape prowl.Shape
---@param options? prowl.ObstacleOptions
---@return prowl.Obstacle
function Zone:add_obstacle(shape, options) end

---@param name string
---@param shape prowl.Shape
---@param options? { id: prowl.Id? }
---@return prowl.Area
function Zone:add_area(name, shape, options) end

---@param link prowl.LinkOptions
---@return prowl.Link? link
---@return ("start_off_mesh"|"goal_off_mesh")? reason
function Zone:add_link(link) end

---@param id prowl.Id
---@return (prowl.Obstacle|prowl.Link|prowl.Area)?
function Zone:get(id) end

---Every obstacle, link and area.
---@return fun(): prowl.Obstacle|prowl.Link|prowl.Area
function Zone:each() end

---@class prowl.Obstacle: userdata
---@field data any
local Obstacle = {}

---Places its centre.
---@param point prowl.Point|number
---@param ... number|nil the point's other coordinates, then an angle
---@return prowl.Obstacle self
function Obstacle:move_to(point, ...) end

---@param on boolean
---@return prowl.Obstacle self
function Obstacle:set_enabled(on) end

---@return boolean
function Obstacle:is_enabled() end

---@return boolean
function Obstacle:is_see_through() end

---@return number x, number y, number z z only in 3D
function Obstacle:position() end

---@return number
function Obstacle:angle() end

---As it was given.
---@return prowl.Shape
function Obstacle:shape() end

---As it stands now.
---@return prowl.Shape
function Obstacle:placed_shape() end

---@return "obstacle"
function Obstacle:type() end

---@return prowl.Id
function Obstacle:id() end

function Obstacle:remove() end

---@class prowl.Link: userdata
---@field data any
local Link = {}

---@param on boolean
---@return prowl.Link self
function Link:set_enabled(on) end

---@return boolean
function Link:is_enabled() end

---The coordinates of its start, then those of its end.
---@return number ...
function Link:ends() end

---@return number
function Link:cost() end

---@return string?
function Link:kind() end

---A table from which `zone:add_link` makes the same link.
---@return prowl.LinkOptions
function Link:settings() end

---@return "link"
function Link:type() end

---@return prowl.Id
function Link:id() end

function Link:remove() end

---@class prowl.Area: userdata
---@field data any
local Area = {}

---@return string
function Area:name() end

---@return prowl.Shape
function Area:shape() end

---@return "area"
function Area:type() end

---@return prowl.Id
function Area:id() end

function Area:remove() end

---@meta
-- The obstacles, doors, areas and links that are added to a zone.

---@alias prowl.Member prowl.Obstacle|prowl.Door|prowl.Link|prowl.Area|prowl.Ground|prowl.Piece
---@alias prowl.DoorState "open"|"shut"|"locked"

---@class prowl.ObstacleOptions
---@field id? prowl.Id
---@field enabled? boolean
---@field position? prowl.Point of its centre
---@field angle? number
---@field see_through? boolean
---@field muffling? number the share of a sound that it takes away

---@class prowl.ConcealmentOptions
---@field id? prowl.Id
---@field enabled? boolean
---@field position? prowl.Point of its centre
---@field angle? number
---@field depth? number how far sight reaches inside it
---@field muffling? number

---@class prowl.DoorOptions
---@field id? prowl.Id
---@field state? prowl.DoorState
---@field open_time? number in seconds
---@field keys? string|string[] only a body that holds one of these may open it
---@field shut_behind? boolean whoever opens it shuts it again
---@field see_through? boolean
---@field muffling? number the share of a sound that it takes away while it is not open

---@class prowl.LinkOptions
---@field from prowl.Point
---@field to prowl.Point
---@field cost? number by default its length in 3D
---@field both_ways? boolean
---@field kind? string
---@field capacity? integer how many agents may be on it
---@field duration? number the seconds that a crossing takes
---@field speed? number along its length in 3D, in place of a duration
---@field enabled? boolean
---@field id? prowl.Id

---@class prowl.Zone
local Zone = {}

---@param shape prowl.Shape
---@param options? prowl.ObstacleOptions
---@return prowl.Obstacle
function Zone:add_obstacle(shape, options) end

---A volume, such as a bush or smoke, that can be walked through but not seen far into.
---@param shape prowl.Shape
---@param options? prowl.ConcealmentOptions
---@return prowl.Obstacle
function Zone:add_concealment(shape, options) end

---@param shape prowl.Shape
---@param options? prowl.DoorOptions
---@return prowl.Door
function Zone:add_door(shape, options) end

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
---@return prowl.Member?
function Zone:get(id) end

---Every member.
---@return fun(): prowl.Member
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

---@return "obstacle"|"concealment"
function Obstacle:type() end

---@return prowl.Id
function Obstacle:id() end

function Obstacle:remove() end

---@class prowl.Door: userdata
---@field data any
local Door = {}

---@return prowl.DoorState
function Door:state() end

---@param state prowl.DoorState
---@return prowl.Door self
function Door:set_state(state) end

---@param keys? string|string[]
---@return prowl.Door self
function Door:set_keys(keys) end

---@return { state: prowl.DoorState, open_time: number, shut_behind: boolean, keys: string[] }
function Door:settings() end

---@return number x, number y, number z z only in 3D
function Door:position() end

---@return prowl.Shape
function Door:shape() end

---@return "door"
function Door:type() end

---@return prowl.Id
function Door:id() end

function Door:remove() end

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

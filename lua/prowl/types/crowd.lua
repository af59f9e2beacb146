---@meta
-- Crowds and their agents.

---@class prowl.AgentSettings
---@field radius? number keeps agents apart
---@field speed? number
---@field acceleration? number
---@field turn_rate? number radians a second
---@field clearance? number keeps the agent off walls
---@field priority? integer from -100 to 100; the lower gives way
---@field avoid? boolean false walks through other agents
---@field pushable? boolean false never gives way
---@field driven? boolean the game places it with `set_position`
---@field links? "auto"|"manual"
---@field costs? table<string, number|false>
---@field keys? string|string[] those that it holds, for locked doors
---@field doors? boolean false never opens a door

---@class prowl.AgentChanges: prowl.AgentSettings
---@field heading? number

---@class prowl.AgentOptions: prowl.AgentChanges
---@field position prowl.Point
---@field id? prowl.Id

---@class prowl.CrowdOptions
---@field threads? integer
---@field seed? integer
---@field plans? integer about how many routes a step may search for
---@field defaults? prowl.AgentSettings

---@class prowl.FormationOptions
---@field formation? "block"|"line"|"circle"|"keep"
---@field spacing? number
---@field heading? number

---@alias prowl.AgentState "idle"|"moving"|"arrived"|"unreachable"|"stuck"|"on_link"|"trapped"|"stranded"
---@alias prowl.CrowdEvent
---| "arrived"|"unreachable"|"stuck"|"cut_off"|"trapped"|"stranded"|"freed"
---| "link_entered"|"link_left"|"door_opening"|"door_opened"|"door_shut"

---@class prowl.crowd
local crowd = {}

---@param zone prowl.Zone
---@param options? prowl.CrowdOptions
---@return prowl.Crowd
function crowd.new(zone, options) end

---@param bytes string
---@param options { zone: prowl.Zone, threads: integer? }
---@return prowl.Crowd?, string? message
function crowd.decode(bytes, options) end

---Agents that walk a zone and keep out of each other's way. `#crowd` is their number.
---@class prowl.Crowd: userdata
---@operator len: integer
local Crowd = {}

---@param options prowl.AgentOptions
---@return prowl.Agent?, "off_mesh"? reason
function Crowd:add(options) end

---@param dt number seconds; time past one second is dropped
function Crowd:update(dt) end

---What happened in the last update. Events of links and doors also give the Link or the Door.
---@return fun(): prowl.CrowdEvent, prowl.Agent, userdata?
function Crowd:events() end

---@param id prowl.Id
---@return prowl.Agent?
function Crowd:get(id) end

---@return fun(): prowl.Agent
function Crowd:each() end

---Every agent's coordinates in one flat list, in the order of `each`.
---@param list? number[] a table to fill
---@return number[]
function Crowd:positions(list) end

---The agents whose centres are within the radius, nearest first: `(point, radius [, list])`.
---@param ... number|prowl.Point
---@return prowl.Agent[]
function Crowd:near(...) end

---Sends agents or NPCs to stand in formation, or round an Obstacle or Door: `(agents, point [, options])`.
---@param agents (prowl.Agent|{ agent: prowl.Agent })[]
---@param ... number|prowl.Point|prowl.FormationOptions
function Crowd:move_group(agents, ...) end

---@return prowl.Zone
function Crowd:zone() end

---The work done so far: `zone`, `planning`, `neighbours`, `steering` and `traffic`.
---@return table<string, { count: integer, seconds: number }>
function Crowd:stats() end

---@return string
function Crowd:encode() end

---Goes back to a saved state, or changes nothing. Agents whose ids survive keep their handles.
---@param bytes string
---@return prowl.Crowd?, string? message
function Crowd:restore(bytes) end

---@class prowl.Agent: userdata
---@field data any free for the game's use
local Agent = {}

---`(point [, options])`. Given an Obstacle or a Door, it stops at the near side.
---@param ... number|prowl.Point|{ within: number? }
function Agent:move_to(...) end

---@param agent prowl.Agent|prowl.Obstacle|prowl.Door
---@param distance? number between their centres, or from the obstacle's side
function Agent:follow(agent, distance) end

---Heads the other off and closes at full speed, without avoiding it.
---@param agent prowl.Agent
---@param distance? number between their centres; by default they touch
function Agent:pursue(agent, distance) end

---Puts a driven agent anywhere. The next update works out its velocity and heading. Also moves one that is on a link.
---@param ... number|prowl.Point
function Agent:set_position(...) end

---`(point [, distance])`. An agent of the same crowd is fled from wherever it goes.
---@param ... number|prowl.Point
function Agent:flee(...) end

---@param options? { around: prowl.Point?, radius: number?, pause: number? }
function Agent:wander(options) end

---Direct control until the next order.
---@param ... number|prowl.Point
function Agent:set_velocity(...) end

---Turns toward a point at its turn rate, once it is not walking.
---@param ... number|prowl.Point
function Agent:face(...) end

---@param angle number
function Agent:set_heading(angle) end

function Agent:stop() end

---@param ... number|prowl.Point
---@return true?, "off_mesh"? reason
function Agent:teleport(...) end

---@param options prowl.AgentChanges
function Agent:set(options) end

---Stops the agent where it is on its link, or lets it go on.
---@param held? boolean true by default
function Agent:hold_link(held) end

---Puts the agent at the far end of the link that it is on.
function Agent:finish_link() end

function Agent:remove() end

---@return prowl.Id
function Agent:id() end

---@return number x, number y, number z z only in 3D
function Agent:position() end

---@return number x, number y, number z z only in 3D
function Agent:velocity() end

---@return number
function Agent:heading() end

---@return prowl.AgentState
function Agent:state() end

---@return "move_to"|"follow"|"pursue"|"flee"|"wander"|"set_velocity"|nil
function Agent:order() end

---@return number? x, number? y, number? z
function Agent:goal() end

---The way ahead, once it is planned.
---@param into? prowl.Path a Path to reuse
---@return prowl.Path?
function Agent:path(into) end

---The length of the way ahead.
---@return number
function Agent:remaining() end

---The Link that it is on, and the point where that ends.
---@return userdata? link, number? x, number? y, number? z
function Agent:link() end

---How much of its crossing it has made, from 0 to 1; nil unless it is on a link.
---@return number?
function Agent:link_progress() end

---What it is waiting for, if anything, and the Agent, Link or Door.
---@return "agent"|"passage"|"link"|"door"|nil, userdata?
function Agent:waiting() end

---Every setting, with the defaults worked out.
---@param into? table a table to fill
---@return prowl.AgentSettings
function Agent:settings(into) end

---@return number
function Agent:radius() end

---The greatest speed.
---@return number
function Agent:speed() end

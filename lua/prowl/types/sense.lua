---@meta
-- A zone's sight, hearing and cover.

---@class prowl.SightOptions
---@field eye_height? number of the eye above `from`; 0 by default
---@field height? number of the body that stands at `to`; 0 by default
---@field radius? number of that body; 0 by default

---The share of a sound's range that is lost at each thing it passes through, from 0 to 1.
---@class prowl.Muffling
---@field door? number a shut door or any other obstacle; 0.6 by default
---@field wall? number 0.9 by default
---@field floor? number 0.95 by default

---@class prowl.OccluderOptions
---@field scale? number multiplies every length in the level
---@field up? "y"|"z" for a file
---@field node? string for a file: the name of the one object to read
---@field except? string|string[] for a file: the names of objects to leave out
---@field files? table<string, string> the contents of the files that a glTF names

---@class prowl.Zone
local Zone = {}

---Whether an eye sees a point, or any part of a body.
---@param from prowl.Point
---@param to prowl.Point
---@param options? prowl.SightOptions
---@return boolean
---@overload fun(self: prowl.Zone, ...: number|table): boolean
function Zone:can_see(from, to, options) end

---The share of a point or a body that an eye sees, from 0 to 1.
---@param from prowl.Point
---@param to prowl.Point
---@param options? prowl.SightOptions
---@return number
---@overload fun(self: prowl.Zone, ...: number|table): number
function Zone:exposure(from, to, options) end

---The first thing on a segment that blocks sight: the point, the unit normal, and the obstacle or door if it is one.
---Gives `nil` and "clear" if there is none.
---@param from prowl.Point
---@param to prowl.Point
---@return number? x
---@return any ...
---@overload fun(self: prowl.Zone, ...: number|table): number?, ...
function Zone:cast_ray(from, to) end

---The outline of what an eye sees at its own height, as two ground coordinates for each corner.
---@param eye prowl.Point
---@param radius number
---@param heading? number the middle of a cone
---@param angle? number the cone's full width; all round by default
---@param into? number[]
---@return number[]
---@overload fun(self: prowl.Zone, eye: prowl.Point, radius: number, into: number[]): number[]
function Zone:sight_polygon(eye, radius, heading, angle, into) end

---Gives a 3D zone the geometry of its level, to block sight and sound. `false` takes it away.
---@param geometry string|false|{ vertices: prowl.Point[], faces: integer[][] } a file's path, or the geometry itself
---@param options? prowl.OccluderOptions
---@return integer? skipped how many faces were unusable
---@return string? message
function Zone:set_occluders(geometry, options) end

---How a noise reaches an ear: its loudness, the point that it seems to come from, how far it came, and whether it was
---muffled. Gives `nil` and "unheard" if it does not.
---@param ear prowl.Point
---@param source prowl.Point
---@param range number how far it carries in open air
---@return number? loudness from 0 to 1
---@return any ...
---@overload fun(self: prowl.Zone, ...: number|table): number?, ...
function Zone:hear(ear, source, range) end

---Changes those that are given.
---@param muffling prowl.Muffling
function Zone:set_muffling(muffling) end

---@return prowl.Muffling
function Zone:muffling() end

---@class prowl.CoverOptions
---@field range? number how far from the start to look; by default the whole zone
---@field height? number of the body that hides; by default what the zone was made for, as for the next two
---@field radius? number of that body
---@field eye_height? number of the threats' eyes above their points
---@field spacing? number between the spots tried; by default it grows with the distance
---@field distance? number how far from the threats it would like to be; 0, the default, asks for the nearest cover
---@field taken? prowl.Point[] spots to keep `apart` from
---@field apart? number
---@field avoid? prowl.Point[] places that the path does not pass within `berth`
---@field berth? number
---@field fog? userdata a fog whose edits count too
---@field clearance? number
---@field costs? table<string, number|false>
---@field keys? string|string[]
---@field doors? boolean
---@field into? prowl.Path

---A way to a spot where no threat sees any of the body, which keeps out of their sight where it can.
---@param from prowl.Point
---@param threats prowl.Point[]
---@param options? prowl.CoverOptions
---@return prowl.Path? path
---@return "no_cover"|"start_off_mesh"|nil reason
function Zone:find_cover(from, threats, options) end

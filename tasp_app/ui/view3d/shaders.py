"""GLSL. Software OpenGL runs every branch for every pixel, so each job has a small program of its own."""

_PLACED = """
attribute vec3 position;
attribute float part;
uniform sampler2D table;
uniform mat4 clip_tform_world;

vec4 texel(float i) { return texture2DLod(table, vec2((i + 0.5) / 5.0, part), 0.0); }

void place(out vec3 world, inout vec3 n) {
    vec4 x = texel(0.0), y = texel(1.0), z = texel(2.0), p = vec4(position, 1.0);
    world = vec3(dot(x, p), dot(y, p), min(dot(z, p), texel(4.0).x));
    n = vec3(dot(x.xyz, n), dot(y.xyz, n), dot(z.xyz, n));
    gl_Position = clip_tform_world * vec4(world, 1.0);
}
"""

_SUNLIT = """
uniform sampler2D shadows;
uniform float shadow_size;
varying vec3 in_sun;

float sunlit() {
    vec2 at = in_sun.xy * shadow_size - 0.5, f = fract(at), corner = (floor(at) + 0.5) / shadow_size;
    float d = 1.0 / shadow_size;
    vec4 lit = step(vec4(in_sun.z), vec4(
        texture2D(shadows, corner).r, texture2D(shadows, corner + vec2(d, 0.0)).r,
        texture2D(shadows, corner + vec2(0.0, d)).r, texture2D(shadows, corner + vec2(d, d)).r));
    return mix(mix(lit.x, lit.y, f.x), mix(lit.z, lit.w, f.x), f.y);
}
"""

_FLAT = "varying vec4 shade; void main() { gl_FragColor = shade; }"

BODIES = (
    _PLACED
    + """
attribute vec3 normal;
attribute vec4 colour;
uniform mat4 sun_tform_world;
uniform vec3 eye;
uniform vec3 sun;
uniform vec3 headlamp;
uniform float shadow_bias;
varying vec4 shade;
varying vec3 direct, in_sun;

void main() {
    vec3 world, n = normal;
    place(world, n);
    vec4 tint = texel(3.0);
    vec3 paint = mix(colour.rgb, tint.rgb, tint.a), view = normalize(eye - world);
    float gloss = pow(max(dot(n, normalize(view + headlamp + sun)), 0.0), 28.0) * (1.0 - n.z * n.z);
    float rim = pow(1.0 - max(dot(n, view), 0.0), 3.0) * (1.0 - n.z * n.z);
    float fill = 0.56 + 0.07 * n.z + 0.31 * max(dot(n, headlamp), 0.0);
    shade = vec4(paint * fill + 0.2 * gloss + 0.07 * rim, colour.a);
    direct = paint * 0.25 * max(dot(n, sun), 0.0);
    in_sun = (sun_tform_world * vec4(world + n * shadow_bias, 1.0)).xyz * 0.5 + 0.5;
}
""",
    _SUNLIT
    + """
varying vec4 shade;
varying vec3 direct;
void main() { gl_FragColor = vec4(shade.rgb + direct * sunlit(), shade.a); }
""",
)

SHADOWS = (
    _PLACED + "void main() { vec3 world, n = vec3(0.0); place(world, n); }",
    "void main() { gl_FragColor = vec4(gl_FragCoord.z); }",
)

GHOST = (
    _PLACED
    + """
attribute vec3 normal;
uniform vec3 eye;
uniform vec3 headlamp;
uniform vec4 ghost;
varying vec4 shade;

void main() {
    vec3 world, n = normal;
    place(world, n);
    vec4 tint = texel(3.0);
    float edge = 1.0 - abs(dot(n, normalize(eye - world)));
    vec3 paint = mix(ghost.rgb, tint.rgb, step(0.01, tint.a)) * (0.7 + 0.45 * max(dot(n, headlamp), 0.0));
    shade = vec4(paint, max(ghost.a + 0.45 * edge * edge, tint.a));
}
""",
    _FLAT,
)

GROUND = (
    """
attribute vec3 position;
attribute vec4 colour;
uniform mat4 clip_tform_world;
uniform mat4 sun_tform_world;
varying vec4 shade;
varying vec3 in_sun;

void main() {
    shade = colour;
    in_sun = (sun_tform_world * vec4(position, 1.0)).xyz * 0.5 + 0.5;
    gl_Position = clip_tform_world * vec4(position, 1.0);
}
""",
    _SUNLIT + "varying vec4 shade; void main() { gl_FragColor = vec4(shade.rgb * (0.86 + 0.14 * sunlit()), 1.0); }",
)

_MARK = """
attribute vec3 position;
attribute vec4 colour;
attribute float size;
uniform mat4 clip_tform_world;
uniform vec3 eye;
uniform float scale;
uniform float nearer;
varying vec4 shade;

void main() {
    shade = colour;
    gl_PointSize = size * scale;
    gl_Position = clip_tform_world * vec4(position + nearer * normalize(eye - position), 1.0);
}
"""

MARKS = (_MARK, _FLAT)

POINTS = (
    _MARK,
    """
#version 120
varying vec4 shade;
void main() {
    vec2 off = gl_PointCoord - 0.5;
    float r = 4.0 * dot(off, off);
    if (r > 1.0) discard;
    gl_FragColor = vec4(shade.rgb * (1.08 - 0.35 * r * r), 1.0);
}
""".lstrip(),
)

_QUAD = """
attribute vec2 corner;
uniform mat4 clip_tform_quad;
varying vec2 at;
void main() { at = corner * 0.5 + 0.5; gl_Position = clip_tform_quad * vec4(corner, 0.0, 1.0); }
"""

STAIN = (
    _QUAD,
    """
uniform sampler2D amounts;
uniform vec4 paint;
varying vec2 at;
void main() { gl_FragColor = vec4(paint.rgb, paint.a * smoothstep(0.05, 0.7, texture2D(amounts, at).r)); }
""",
)

SHRINK = (_QUAD, "uniform sampler2D large; varying vec2 at; void main() { gl_FragColor = texture2D(large, at); }")

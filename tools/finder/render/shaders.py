"""The GLSL programs of the three passes."""

VERTEX = """
#version 330
uniform mat4 view;
in vec3 in_point, in_normal;
in vec2 in_uv;
out vec3 point, normal;
out vec2 uv;
void main() {
    point = in_point, normal = in_normal, uv = in_uv;
    gl_Position = view * vec4(in_point, 1);
}
"""

SHADOW_VERTEX = """
#version 330
uniform mat4 view;
in vec3 in_point;
void main() { gl_Position = view * vec4(in_point, 1); }
"""

SHADOW_FRAGMENT = """
#version 330
void main() {}
"""

TRUTH_VERTEX = """
#version 330
uniform mat4 view;
in vec3 in_point;
in vec2 in_tag;
flat out vec2 tag;
void main() { tag = in_tag; gl_Position = view * vec4(in_point, 1); }
"""

TRUTH_FRAGMENT = """
#version 330
flat in vec2 tag;
out vec4 truth;
void main() { truth = vec4(1 / gl_FragCoord.w, tag, 1); }
"""

COLOUR_FRAGMENT = """
#version 330
uniform sampler2D paint, room, depths, shadow;
uniform mat4 lamp_view;
uniform vec3 eye, lamp, lamp_colour, fill, fill_colour, ambient, ground;
uniform vec2 frame;
uniform float softness, focal, headroom, supersampling;
uniform vec4 colour;  // and opacity
uniform vec3 finish;  // gloss, metal, glow
in vec3 point, normal;
in vec2 uv;
out vec4 result;

const int TAPS = 5;
const mat2 GOLDEN = mat2(-0.7374, 0.6755, -0.6755, -0.7374);

float lit(vec3 n, vec2 way) {
    vec3 at = (lamp_view * vec4(point + n * 0.004, 1)).xyz * 0.5 + 0.5;
    vec3 dx = dFdx(at), dy = dFdy(at);
    vec2 slope = vec2(dy.y * dx.z - dx.y * dy.z, dx.x * dy.z - dy.x * dx.z);
    slope = clamp(slope / (dx.x * dy.y - dx.y * dy.x + 1e-20), -1, 1);
    float sum = 0;
    for (int i = 0; i < TAPS; i++) {
        way = GOLDEN * way;
        vec2 step = way * softness * sqrt((i + 0.5) / TAPS);
        sum += float(textureLod(shadow, at.xy + step, 0).r > at.z + dot(slope, step) - 0.0004);
    }
    return mix(sum / TAPS, 1, smoothstep(0.45, 0.5, max(abs(at.x - 0.5), abs(at.y - 0.5))));
}

float openness(vec2 way) {
    float depth = 1 / gl_FragCoord.w, sum = 0;
    vec2 slope = vec2(dFdx(gl_FragCoord.w), dFdy(gl_FragCoord.w));
    for (int i = 0; i < TAPS; i++) {
        way = GOLDEN * way;
        float reach = 0.003 + 0.035 * (i * i) / (TAPS * TAPS);
        vec2 texel = floor((gl_FragCoord.xy + way * reach * focal / depth) / supersampling);
        vec2 step = (texel + 0.5) * supersampling - gl_FragCoord.xy;
        float seen = textureLod(depths, (gl_FragCoord.xy + step) / frame, 0).r;
        float rise = 1 / max(gl_FragCoord.w + dot(slope, step), 0.01) - seen;
        sum += smoothstep(0.1, 1.2, rise / reach) * (1 - smoothstep(0.04, 0.14, rise));
    }
    return 1 - 0.85 * sum / TAPS;
}

float glint(vec3 n, vec3 v, vec3 l, float sharpness) {
    return pow(max(dot(n, normalize(l + v)), 0), sharpness) * (sharpness + 8) / 12;
}

void main() {
    vec3 v = normalize(eye - point), n = normalize(normal + 1e-12);
    vec3 facet = cross(dFdx(point), dFdy(point));
    n *= sign(dot(n, facet));
    float gloss = finish.x, metal = finish.y;
    vec3 albedo = pow(max(texture(paint, uv).rgb * colour.rgb, 1e-4), vec3(2.2));
    float spin = 6.2832 * fract(52.983 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.005837))));
    vec2 way = vec2(cos(spin), sin(spin));
    float open = openness(way), sharpness = exp2(2 + 6.5 * gloss);

    vec3 l = lamp - point;
    vec3 key = lamp_colour * dot(lamp, lamp) / (dot(l, l) + 0.05);
    l = normalize(l);
    key *= max(dot(n, l), 0) * lit(n, way);
    vec3 side = fill_colour * max(dot(n, fill), 0) * open;
    vec3 around = mix(ambient * (0.3 + 0.6 * ground), ambient, n.z * 0.5 + 0.5) * open;
    vec3 diffuse = albedo * (key * mix(1, open, 0.3) + side + around + finish.z);

    vec3 r = reflect(-v, n);
    vec3 mirrored = textureLod(room, 0.5 + 0.45 * r.xy / (1 + abs(r.z)), 5 - 4.5 * gloss).rgb;
    mirrored = mix(ground * 0.7, mirrored * mirrored * 1.9 + 0.04, smoothstep(-0.25, 0.05, r.z));
    float grazing = pow(1 - clamp(dot(n, v), 0, 1), 4);
    vec3 tint = mix(vec3(0.012 + 0.035 * gloss), albedo, metal);
    vec3 shine = mirrored * open * (tint + (1 - tint) * grazing * 0.4 * gloss);
    vec3 glints = key * glint(n, v, l, sharpness) + side * glint(n, v, fill, sharpness);
    shine += tint * (1 - 0.7 * metal) * glints;

    float opacity = colour.a + (1 - colour.a) * min(1, 0.8 * grazing + 1.5 * shine.g);
    vec3 light = diffuse * (1 - 0.85 * metal) + shine / max(opacity, 0.3);
    result = vec4(sqrt(light / headroom), opacity);
}
"""

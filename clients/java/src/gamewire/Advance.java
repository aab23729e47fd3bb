package gamewire;

/**
 * The steps of a generated blend. Each yields x plus t times the way between from and to. If that way is nothing, or
 * is not finite, it yields x as it is. The result of a vector or a rotation goes to into, which may be x.
 */
public final class Advance {
    private Advance() {}

    /** Moves along a line. */
    public static double number(double x, double from, double to, double t) {
        double by = (to - from) * t;
        return moves(by) ? x + by : x;
    }

    /** Moves along a line. */
    public static float number(float x, float from, float to, double t) {
        return (float) number((double) x, from, to, t);
    }

    /** Moves along a line. */
    public static void vector(Vec2 x, Vec2 from, Vec2 to, double t, Vec2 into) {
        into.set(number(x.x, from.x, to.x, t), number(x.y, from.y, to.y, t));
    }

    /** Moves along a line. */
    public static void vector(Vec3 x, Vec3 from, Vec3 to, double t, Vec3 into) {
        into.set(number(x.x, from.x, to.x, t), number(x.y, from.y, to.y, t), number(x.z, from.z, to.z, t));
    }

    /** Moves along a line, to the nearest whole number within lo..hi. Halves go up. */
    public static long integer(double x, double from, double to, double t, double lo, double hi) {
        double by = (to - from) * t;
        return (long) (moves(by) ? Math.min(Math.max(x + Math.floor(by + 0.5), lo), hi) : x);
    }

    /** Turns the short way, to an angle that is at least 0 and less than a turn. */
    public static double angle(double x, double from, double to, double t, double turn) {
        return turn(x, from, to, t, turn, false);
    }

    /** Turns the short way, to an angle that is at least 0 and less than a turn. */
    public static float angle(float x, float from, float to, double t, double turn) {
        return (float) turn(x, from, to, t, turn, true);
    }

    private static double turn(double x, double from, double to, double t, double turn, boolean narrow) {
        double way = to - from, by = (way - turn * Math.floor(way / turn + 0.5)) * t;
        if (!moves(by)) return x;
        double angle = x + by;
        angle -= turn * Math.floor(angle / turn);
        boolean whole = narrow ? (float) angle >= (float) turn : angle >= turn;
        return angle < 0 || whole ? 0 : angle; // by rounding
    }

    /** Follows x with t of the shorter rotation that takes from to to. */
    public static void rotation(Quat x, Quat from, Quat to, double t, Quat into) {
        Wide way = SCRATCH.get()[0], other = SCRATCH.get()[1];
        way.unit(to).times(other.unit(from).invert());
        double half = Math.atan2(way.sin(), Math.abs(way.w)) * (way.w < 0 ? -t : t);
        if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w || !moves(half)) {
            into.set(x);
            return;
        }
        way.turn(half).times(other.unit(x));
        into.set((float) way.x, (float) way.y, (float) way.z, (float) way.w);
    }

    /** Turns x by t of the arc between from and to. Opposite directions have no one arc. */
    public static void direction(Vec3 x, Vec3 from, Vec3 to, double t, Vec3 into) {
        Wide way = SCRATCH.get()[0], other = SCRATCH.get()[1];
        way.set(from.x, from.y, from.z, 0).times(other.set(to.x, to.y, to.z, 0)); // the cross product, and minus the dot product
        double half = Math.atan2(way.sin(), -way.w) * t / 2;
        if (way.sin() == 0 || !moves(half)) {
            into.set(x);
            return;
        }
        way.turn(half);
        double backX = -way.x, backY = -way.y, backZ = -way.z, backW = way.w;
        way.times(other.set(x.x, x.y, x.z, 0)).times(other.set(backX, backY, backZ, backW));
        into.set((float) way.x, (float) way.y, (float) way.z);
    }

    private static boolean moves(double by) {
        return by != 0 && Double.isFinite(by);
    }

    /** Working memory, so that a blend allocates nothing. */
    private static final ThreadLocal<Wide[]> SCRATCH = ThreadLocal.withInitial(() -> new Wide[] {new Wide(), new Wide()});

    /** A quaternion of doubles, which its methods change in place. */
    private static final class Wide {
        double x, y, z, w;

        Wide set(double x, double y, double z, double w) {
            this.x = x;
            this.y = y;
            this.z = z;
            this.w = w;
            return this;
        }

        /** Like the codec, it takes a quaternion with no length for the identity. */
        Wide unit(Quat q) {
            set(q.x, q.y, q.z, q.w);
            double length = Math.sqrt(x * x + y * y + z * z + w * w);
            return moves(length) ? set(x / length, y / length, z / length, w / length) : set(0, 0, 0, 1);
        }

        Wide invert() {
            return set(-x, -y, -z, w);
        }

        /** Returns the length of the axis. */
        double sin() {
            return Math.sqrt(x * x + y * y + z * z);
        }

        /** Becomes the rotation about the axis by twice an angle. */
        Wide turn(double half) {
            double scale = Math.sin(half) / sin();
            return set(x * scale, y * scale, z * scale, Math.cos(half));
        }

        Wide times(Wide p) {
            return set(
                    w * p.x + x * p.w + y * p.z - z * p.y,
                    w * p.y + y * p.w + z * p.x - x * p.z,
                    w * p.z + z * p.w + x * p.y - y * p.x,
                    w * p.w - x * p.x - y * p.y - z * p.z);
        }
    }
}

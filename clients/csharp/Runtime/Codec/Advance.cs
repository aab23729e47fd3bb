#nullable enable
using System;

namespace Gamewire
{
    /// <summary>
    /// The steps of a generated blend. Each returns x plus t times the way between from and to. If that way is
    /// nothing, or is not finite, it returns x as it is.
    /// </summary>
    public static class Advance
    {
        /// <summary>Moves along a line.</summary>
        public static double Number(double x, double from, double to, double t)
        {
            double by = (to - from) * t;
            return Moves(by) ? x + by : x;
        }

        /// <inheritdoc cref="Number(double, double, double, double)"/>
        public static float Number(float x, float from, float to, double t) => (float)Number((double)x, from, to, t);

        /// <inheritdoc cref="Number(double, double, double, double)"/>
        public static Vec2 Vector(Vec2 x, Vec2 from, Vec2 to, double t) => new Vec2(Number(x.X, from.X, to.X, t), Number(x.Y, from.Y, to.Y, t));

        /// <inheritdoc cref="Number(double, double, double, double)"/>
        public static Vec3 Vector(Vec3 x, Vec3 from, Vec3 to, double t) =>
            new Vec3(Number(x.X, from.X, to.X, t), Number(x.Y, from.Y, to.Y, t), Number(x.Z, from.Z, to.Z, t));

        /// <summary>Moves along a line, to the nearest whole number within lo..hi. Halves go up.</summary>
        public static long Integer(double x, double from, double to, double t, double lo, double hi)
        {
            double by = (to - from) * t;
            return (long)(Moves(by) ? Math.Clamp(x + Math.Floor(by + 0.5), lo, hi) : x);
        }

        /// <summary>Turns the short way, to an angle that is at least 0 and less than a turn.</summary>
        public static double Angle(double x, double from, double to, double t, double turn) => Turn(x, from, to, t, turn, false);

        /// <inheritdoc cref="Angle(double, double, double, double, double)"/>
        public static float Angle(float x, float from, float to, double t, double turn) => (float)Turn(x, from, to, t, turn, true);

        private static double Turn(double x, double from, double to, double t, double turn, bool narrow)
        {
            double way = to - from, by = (way - turn * Math.Floor(way / turn + 0.5)) * t;
            if (!Moves(by)) return x;
            double angle = x + by;
            angle -= turn * Math.Floor(angle / turn);
            bool whole = narrow ? (float)angle >= (float)turn : angle >= turn;
            return angle < 0 || whole ? 0 : angle; // by rounding
        }

        /// <summary>Follows x with t of the shorter rotation that takes from to to.</summary>
        public static Quat Rotation(Quat x, Quat from, Quat to, double t)
        {
            Wide way = Wide.Unit(to) * Wide.Unit(from).Inverse;
            double half = Math.Atan2(way.Sin, Math.Abs(way.W)) * (way.W < 0 ? -t : t);
            if (from.X == to.X && from.Y == to.Y && from.Z == to.Z && from.W == to.W || !Moves(half)) return x;
            Wide q = way.Turning(half) * Wide.Unit(x);
            return new Quat((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
        }

        /// <summary>Turns x by t of the arc between from and to. Opposite directions have no one arc.</summary>
        public static Vec3 Direction(Vec3 x, Vec3 from, Vec3 to, double t)
        {
            Wide way = Wide.Of(from) * Wide.Of(to); // the cross product, and minus the dot product
            double half = Math.Atan2(way.Sin, -way.W) * t / 2;
            if (way.Sin == 0 || !Moves(half)) return x;
            Wide turn = way.Turning(half), q = turn * Wide.Of(x) * turn.Inverse;
            return new Vec3((float)q.X, (float)q.Y, (float)q.Z);
        }

        private static bool Moves(double by) => by != 0 && double.IsFinite(by);

        // A quaternion of doubles.
        private readonly struct Wide
        {
            public readonly double X, Y, Z, W;

            private Wide(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

            public static Wide Of(Vec3 v) => new Wide(v.X, v.Y, v.Z, 0);

            // Like the codec, it takes a quaternion with no length for the identity.
            public static Wide Unit(Quat q)
            {
                double x = q.X, y = q.Y, z = q.Z, w = q.W, length = Math.Sqrt(x * x + y * y + z * z + w * w);
                return Moves(length) ? new Wide(x / length, y / length, z / length, w / length) : new Wide(0, 0, 0, 1);
            }

            public Wide Inverse => new Wide(-X, -Y, -Z, W);

            // The length of the axis.
            public double Sin => Math.Sqrt(X * X + Y * Y + Z * Z);

            // The rotation about the axis by twice an angle.
            public Wide Turning(double half)
            {
                double scale = Math.Sin(half) / Sin;
                return new Wide(X * scale, Y * scale, Z * scale, Math.Cos(half));
            }

            public static Wide operator *(Wide q, Wide p) => new Wide(
                q.W * p.X + q.X * p.W + q.Y * p.Z - q.Z * p.Y,
                q.W * p.Y + q.Y * p.W + q.Z * p.X - q.X * p.Z,
                q.W * p.Z + q.Z * p.W + q.X * p.Y - q.Y * p.X,
                q.W * p.W - q.X * p.X - q.Y * p.Y - q.Z * p.Z);
        }
    }
}

using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using Cubes;
using UnityEngine;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Plays Unity's part for the sample, against the server in examples/unity.</summary>
    internal static class Sample
    {
        public static void Run(Args args)
        {
            var behaviour = new CubesGame { address = args["address"] };
            void Send(string method) => typeof(CubesGame).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(behaviour, null);

            Send("OnEnable");
            var scene = UnityEngine.Object.Scene;
            (double? last, double turned) = (null, 0);
            for (int smallSteps = 0; turned < 2 || smallSteps < 100 || Debug.Lines.Count == 0; Thread.Sleep(8))
            {
                Send("Update");
                True(Debug.Lines.All(line => line == "Connected. Players: 1"), $"the console has only the welcome: {string.Join("; ", Debug.Lines)}");
                if (scene.Count < 4) continue;
                (Vector3 p, Quaternion q) = (scene[0].transform.position, scene[0].transform.rotation);
                double angle = Math.Atan2(p.x, p.z), step = Math.IEEERemainder(angle - (last ?? angle), 2 * Math.PI);
                (last, turned) = (angle, turned + step);
                True(Math.Sqrt(p.x * p.x + p.z * p.z) < 3.02 && p.y == 0, "the cube is on the circle, or a chord of it");

                // A snapshot moves it 0.05, so a smaller step shows interpolation.
                bool facesOut = Math.Abs(Math.IEEERemainder(2 * Math.Atan2(q.y, q.w) - angle, 2 * Math.PI)) < 0.01;
                if (step > 0 && step < 0.03 && facesOut) smallSteps++;
            }
            Equal("Cube Cube Cube Capsule", string.Join(" ", scene.Select(o => o.name)));

            // A correction would show that the sample's step is not the server's.
            Input.Horizontal = 0.7f;
            for (; scene[3].transform.position.x < 5; Thread.Sleep(8)) Send("Update");
            Between(0, 5, behaviour.Client!.Stats.Corrections, "corrections in 28 inputs, some of which a busy machine may drop");
            Send("OnDisable");
            Equal(0, scene.Count, "objects after OnDisable");
        }
    }
}

#nullable enable
#if UNITY_5_3_OR_NEWER // other projects compile every file of a copied package
using Gamewire;
using Gamewire.Scenes;
using Gamewire.Unity;
using UnityEngine;

namespace Cubes
{
    /// <summary>Plays on the server in examples/unity. Put it on an empty GameObject.</summary>
    public sealed class CubesGame : SceneBehaviour
    {
        protected override Schema Schema => CubesSchema.Instance;

        protected override void Setup(SceneClient client)
        {
            client.Predict<Player, Controls>(Read, Step);
            client.On<Welcome>((ev, welcome) => Debug.Log($"Connected. Players: {welcome.Players}"));
        }

        private static void Read(Controls controls) => controls.Move = new Vec2(Input.GetAxis("Horizontal"), Input.GetAxis("Vertical"));

        // The server does the same.
        private static void Step(Player player, Controls controls)
        {
            player.Position.X += 0.25f * controls.Move.X;
            player.Position.Z += 0.25f * controls.Move.Y;
        }

        // A kind that has no prefab in the inspector gets a plain shape.
        protected override GameObject? Create(IEntity entity, Vector3 position, Quaternion? rotation) =>
            base.Create(entity, position, rotation) ?? GameObject.CreatePrimitive(entity is Player ? PrimitiveType.Capsule : PrimitiveType.Cube);
    }
}
#endif

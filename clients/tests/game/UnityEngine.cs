using System.Collections.Generic;

namespace UnityEngine
{
    // The little of Unity's scripting API that the package and its sample use. Objects only remember what is done to them.

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;

        public Pose(Vector3 position, Quaternion rotation) => (this.position, this.rotation) = (position, rotation);
    }

    public enum PrimitiveType { Cube = 3 }

    public class Object
    {
        internal static readonly List<GameObject> Scene = new List<GameObject>();

        public static void Destroy(Object obj) => Scene.Remove((GameObject)obj);
    }

    public class MonoBehaviour : Object { }

    public class Transform : Object
    {
        public Vector3 position { get; private set; }

        public Quaternion rotation { get; private set; }

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) => (this.position, this.rotation) = (position, rotation);
    }

    public sealed class GameObject : Object
    {
        public Transform transform { get; } = new Transform();

        public bool activeSelf { get; private set; } = true;

        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            Scene.Add(new GameObject());
            return Scene[Scene.Count - 1];
        }

        public void SetActive(bool value) => activeSelf = value;
    }

    public static class Application
    {
        public static event System.Action? quitting;

        internal static int Listeners => quitting?.GetInvocationList().Length ?? 0;

        internal static void Quit() => quitting?.Invoke();
    }

    public static class Debug
    {
        internal static readonly List<string> Lines = new List<string>();

        public static void Log(object? message) => Lines.Add($"{message}");

        public static void LogWarning(object? message) => Lines.Add($"warning: {message}");
    }
}
